#include "features/extrema.h"

#include <algorithm>

#include "gpu/primitives.h"

namespace resurface {

ResponseLayers::ResponseLayers(Device device, int width, int height, int layers, int mostOctaves, int leastSide)
    : extremaCount_(Buffer<uint32_t>::zeros(device, 1)) {
  size_t total = 0;
  while (pyramid_.octaveCount < std::min(mostOctaves, kernels::kMostOctaves) && std::min(width, height) >= leastSide) {
    pyramid_.octaves.at(pyramid_.octaveCount++) = {static_cast<uint32_t>(total), width, height};
    total += static_cast<size_t>(width) * height * layers;
    width /= 2;
    height /= 2;
  }
  responses_ = Buffer<float>(device, total);
  pyramid_.responses = responses_.data();
  extrema_ = Buffer<uint64_t>(device, total / 8);  // no two extrema touch
}

ImageView<float> ResponseLayers::layer(int octave, int index) {
  const kernels::Octave& grid = pyramid_.octaves.at(octave);
  return {responses_.data() + grid.first + static_cast<size_t>(index) * grid.layerSize(), grid.width, grid.height};
}

void ResponseLayers::findExtrema(int octave, int index, int border, float threshold) {
  const kernels::Octave& grid = pyramid_.octaves.at(octave);
  gpu::forEachPixel(
      responses_.device(), std::max(grid.width - 2 * border, 0), std::max(grid.height - 2 * border, 0),
      kernels::FindExtrema{responses_.data(), grid, index, border, threshold, extrema_.data(), extremaCount_.data()});
}

Buffer<uint64_t> ResponseLayers::strongest(int most) const {
  const Device device = responses_.device();
  Buffer<uint64_t> found = extrema_.slice(0, extremaCount_.read(0));
  gpu::sort(found);
  Buffer<uint64_t> keys(device, std::min<size_t>(found.size(), most));
  gpu::forEach(device, keys.size(), kernels::KeyByKindAndPlace{responses_.data(), found.data(), keys.data()});
  gpu::sort(keys);
  return keys;
}

uint32_t ResponseLayers::countDark(const Buffer<uint64_t>& keys) {
  return std::ranges::count_if(keys.download(), [](uint64_t key) { return key >> 32U == 0; });
}

}  // namespace resurface

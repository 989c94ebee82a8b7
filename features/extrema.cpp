#include "features/extrema.h"

#include <algorithm>

#include "gpu/primitives.h"

namespace resurface {

ScaleSpace::ScaleSpace(Device device, int width, int height, int layers, int mostOctaves) {
  size_t total = 0;
  while (pyramid_.octaveCount < std::min(mostOctaves, kernels::kMostOctaves) && std::min(width, height) >= 32) {
    pyramid_.octaves.at(pyramid_.octaveCount++) = {static_cast<uint32_t>(total), width, height};
    total += static_cast<size_t>(width) * height * layers;
    width /= 2;
    height /= 2;
  }
  values_ = Buffer<float>(device, total);
  pyramid_.responses = values_.data();
}

ImageView<float> ScaleSpace::layer(int octave, int index) {
  const kernels::Octave& grid = pyramid_.octaves.at(octave);
  return {values_.data() + grid.first + static_cast<size_t>(index) * grid.layerSize(), grid.width, grid.height};
}

// No two extrema touch, so an eighth of the samples is room enough.
Extrema::Extrema(const ScaleSpace& responses)
    : pyramid_(responses.pyramid()),
      keys_(responses.device(), responses.size() / 8),
      count_(Buffer<uint32_t>::zeros(responses.device(), 1)) {}

void Extrema::find(int octave, int layer, int border, float threshold, float longestRidge) {
  const kernels::Octave& grid = pyramid_.octaves.at(octave);
  gpu::forEachPixel(keys_.device(), std::max(grid.width - 2 * border, 0), std::max(grid.height - 2 * border, 0),
                    kernels::FindExtrema{pyramid_.responses, grid, layer, border, threshold, longestRidge, keys_.data(),
                                         count_.data()});
}

Buffer<uint64_t> Extrema::strongest(int most) const {
  Buffer<uint64_t> found = keys_.slice(0, count_.read(0));
  gpu::sort(found);
  Buffer<uint64_t> keys(found.device(), std::min<size_t>(found.size(), most));
  gpu::forEach(keys.device(), keys.size(), kernels::KeyByKindAndPlace{pyramid_.responses, found.data(), keys.data()});
  gpu::sort(keys);
  return keys;
}

uint32_t Extrema::countDark(const Buffer<uint64_t>& keys) {
  return std::ranges::count_if(keys.download(), [](uint64_t key) { return key >> 32U == 0; });
}

}  // namespace resurface

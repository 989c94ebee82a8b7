#include "features/keypoints/extrema.h"

#include <algorithm>

#include "gpu/launch/launch.h"

namespace resurface {
namespace {

void selectStrongest(Device device, const kernels::Selection& selection) {
  if constexpr (kHasCuda) {
    if (device == Device::Cuda) return kernels::selectOnCuda(selection);
  }
  const uint32_t found = selection.counts->found;
  const uint32_t count = std::min(found, selection.maximum);
  std::nth_element(selection.found, selection.found + count, selection.found + found);
  const std::span keys(selection.keys, count);
  for (size_t i = 0; i < count; ++i) keys[i] = kernels::keyBySignAndIndex(selection.responses, selection.found[i]);
  std::sort(keys.begin(), keys.end());
  *selection.counts = {
      found, count,
      static_cast<uint32_t>(std::ranges::count_if(keys, [](uint64_t key) { return kernels::isDark(key); }))};
}

}  // namespace

ScaleSpace::ScaleSpace(Device device, int width, int height, int layers, int maxOctaves) {
  size_t total = 0;
  pyramid_.layerCount = layers;
  while (pyramid_.octaveCount < std::min(maxOctaves, kernels::kMaxOctaves) && std::min(width, height) >= 32) {
    pyramid_.octaves.at(pyramid_.octaveCount++) = {static_cast<uint32_t>(total), width, height};
    pyramid_.layerRows += height;
    total += static_cast<size_t>(width) * height * layers;
    width /= 2;
    height /= 2;
  }
  values_ = Buffer<float>(device, total);
  pyramid_.responses = values_.data();
}

Features describeStrongestExtrema(const ScaleSpace& responses, const kernels::ExtremumCriteria& criteria, int maximum,
                                  uint32_t dimensions,
                                  const std::function<void(const kernels::FeatureSlots&)>& describe) {
  const Device device = responses.device();
  const kernels::ResponsePyramid& pyramid = responses.pyramid();
  Buffer<uint64_t> found(device, responses.size() / 8);  // no two extrema touch
  // Counts, keypoints and descriptors lie in one block, which comes back in one copy.
  const auto capacity = static_cast<uint32_t>(std::min<size_t>(maximum, found.size()));
  constexpr size_t kKeypointsAt = sizeof(kernels::FeatureCounts);
  const size_t descriptorsAt = kKeypointsAt + capacity * sizeof(Keypoint);
  auto block = Buffer<int8_t>::zeros(device, descriptorsAt + size_t{capacity} * dimensions);
  Buffer<uint64_t> keys(device, capacity);
  auto* counts = reinterpret_cast<kernels::FeatureCounts*>(block.data());
  gpu::forEachLane(device, pyramid.octaves[0].width, pyramid.layerRows,
                   kernels::FindExtrema{pyramid, criteria, found.data(), &counts->found});
  selectStrongest(device, {pyramid.responses, found.data(), capacity, keys.data(), counts});
  describe({pyramid, capacity, counts, keys.data(), reinterpret_cast<Keypoint*>(block.data() + kKeypointsAt),
            block.data() + descriptorsAt});

  const std::vector<int8_t> bytes = block.download();
  const auto [extrema, count, darkCount] = *reinterpret_cast<const kernels::FeatureCounts*>(bytes.data());
  const auto* keypoints = reinterpret_cast<const Keypoint*>(bytes.data() + kKeypointsAt);
  const int8_t* descriptors = bytes.data() + descriptorsAt;
  return {
      {keypoints, keypoints + count}, darkCount, dimensions, {descriptors, descriptors + size_t{count} * dimensions}};
}

}  // namespace resurface

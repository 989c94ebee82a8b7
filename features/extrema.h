// The part that blob detectors share: from layers of responses to the strongest described keypoints.
#pragma once

#include "features/extrema_math.h"
#include "gpu/launch.h"

namespace resurface {

class ResponseLayers {
 public:
  // Octaves halve in size, for as long as their shorter side is at least `leastSide`.
  ResponseLayers(Device device, int width, int height, int layers, int mostOctaves, int leastSide);

  [[nodiscard]] const kernels::ResponsePyramid& pyramid() const { return pyramid_; }
  [[nodiscard]] ImageView<float> layer(int octave, int index);

  // Collects the extrema of one layer that lie at least `border` samples inside it.
  void findExtrema(int octave, int index, int border, float threshold);

  // Runs Describe{source, pyramid, keys, keypoints, descriptors} on the `most` strongest extrema.
  template <class Describe, class Source>
  [[nodiscard]] Features describeStrongest(int most, const Source& source) const {
    const Buffer<uint64_t> keys = strongest(most);
    Buffer<Keypoint> keypoints(keys.device(), keys.size());
    Buffer<int8_t> descriptors(keys.device(), keys.size() * Describe::kDimensions);
    gpu::forEach(keys.device(), keys.size(),
                 Describe{source, pyramid_, keys.data(), keypoints.data(), descriptors.data()});
    return {keypoints.download(), countDark(keys), Describe::kDimensions, descriptors.download()};
  }

 private:
  [[nodiscard]] Buffer<uint64_t> strongest(int most) const;
  static uint32_t countDark(const Buffer<uint64_t>& keys);

  kernels::ResponsePyramid pyramid_{};
  Buffer<float> responses_;
  Buffer<uint64_t> extrema_;
  Buffer<uint32_t> extremaCount_;
};

}  // namespace resurface

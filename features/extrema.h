// The part that blob detectors share: from layers of responses to the strongest described keypoints.
#pragma once

#include "features/extrema_math.h"
#include "gpu/launch.h"

namespace resurface {

// Octaves of `layers` images each. They halve in size, for as long as their shorter side has 32 pixels.
class ScaleSpace {
 public:
  ScaleSpace(Device device, int width, int height, int layers, int mostOctaves);

  [[nodiscard]] Device device() const { return values_.device(); }
  [[nodiscard]] size_t size() const { return values_.size(); }
  [[nodiscard]] const kernels::ResponsePyramid& pyramid() const { return pyramid_; }
  [[nodiscard]] ImageView<float> layer(int octave, int index);

 private:
  kernels::ResponsePyramid pyramid_{};
  Buffer<float> values_;
};

class Extrema {
 public:
  explicit Extrema(const ScaleSpace& responses);

  // Adds those of one layer that lie `border` samples inside it. With `longestRidge` above 0,
  // those whose two curvatures differ by more than that factor are left out.
  void find(int octave, int layer, int border, float threshold, float longestRidge = 0);

  // Runs Describe{source, pyramid, keys, keypoints, descriptors} on the `most` strongest.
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

  kernels::ResponsePyramid pyramid_;
  Buffer<uint64_t> keys_;
  Buffer<uint32_t> count_;
};

}  // namespace resurface

// What SIFT and SURF share: the scale space, and the way from its responses to the strongest described keypoints.
#pragma once

#include <functional>

#include "features/keypoints/extrema_math.h"

namespace resurface {

// Octaves of `layers` images each. They halve in size, for as long as their shorter side has 32 pixels.
class ScaleSpace {
 public:
  ScaleSpace(Device device, int width, int height, int layers, int maxOctaves);

  [[nodiscard]] Device device() const { return values_.device(); }
  [[nodiscard]] size_t size() const { return values_.size(); }
  [[nodiscard]] const kernels::ResponsePyramid& pyramid() const { return pyramid_; }
  [[nodiscard]] ImageView<float> layer(int octave, int index) { return pyramid_.layer(octave, index); }

 private:
  kernels::ResponsePyramid pyramid_{};
  Buffer<float> values_;
};

// Finds the `maximum` strongest extrema, and has `describe` launch a kernel that fills in the slots for them.
// The host waits for the device only once, for the result.
Features describeStrongestExtrema(const ScaleSpace& responses, const kernels::ExtremumCriteria& criteria, int maximum,
                                  uint32_t dimensions,
                                  const std::function<void(const kernels::FeatureSlots&)>& describe);

}  // namespace resurface

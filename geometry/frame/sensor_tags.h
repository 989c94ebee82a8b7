// What a camera's other sensors recorded with a photo, beside its GPS position.
#pragma once

#include "gpu/base/linear.h"

namespace resurface {

struct SensorTags {
  // The standard deviations that the receiver states for its fix, in metres; 0 if it states none. The height's is
  // infinite if the fix has no altitude.
  double horizontalError = 0;
  double heightError = 0;
  Vec3d up{};  // against gravity, in the camera's frame; 0 if unknown

  [[nodiscard]] bool hasAltitude() const { return std::isfinite(heightError); }
};

}  // namespace resurface

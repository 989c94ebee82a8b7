// A frame of a depth sensor, such as a phone's LiDAR. It shows what the frame's photo does, at its own resolution.
#pragma once

#include "gpu/memory/image.h"

namespace resurface {

// As ARKit grades it. A sensor that gives no grade is taken at its word.
enum class Confidence : uint32_t { Low, Medium, High };

struct SensorPixel {
  float depth;  // along the camera's axis, in the unit of the poses; 0 where there is none
  Confidence confidence;
};

using SensorDepth = Image<SensorPixel>;

}  // namespace resurface

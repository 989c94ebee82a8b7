// Combines a sensor's depths with stereo's, pixel by pixel. All images are on the host.
#pragma once

#include "densify/depth/depth_map.h"
#include "densify/sensor/sensor_map.h"
#include "geometry/camera/pinhole_views.h"

namespace resurface {

// The sensor's depths alone.
Image<DepthPixel> depthsOfSensor(const SensorMap& sensor, const PinholeView& view);

// Where other views agree with a stereo depth, as `agreed` says, it is weighed against the sensor's by their variances.
// The sensor replaces the other depths, and those that it rules out.
void mergeSensorDepths(const SensorMap& sensor, const PinholeView& view, const Image<Rgba>& colour,
                       const Image<float>& agreed, Image<DepthPixel>& map);

}  // namespace resurface

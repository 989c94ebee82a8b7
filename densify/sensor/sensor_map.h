// A depth sensor's frame as a small plane at each pixel. The planes smooth its noise, measure it, and close cracks.
#pragma once

#include "geometry/camera/lens_model.h"
#include "geometry/model/sensor_depth.h"

namespace resurface {

struct SensorPlane {
  Vec3f plane{};          // in the camera's frame: a ray meets it at the inverse depth dot(plane, ray)
  float uncertainty = 0;  // the standard deviation, as a share of the depth; 0 where there is no plane
  // The depths that the sensor has nearby. At an edge, either side may be the true one.
  float nearest = 0;
  float farthest = 0;
};

struct SensorMap {
  static constexpr int kRadius = 2;  // of the window that a plane is fitted to, in pixels

  Intrinsics lens;
  Image<SensorPlane> planes;

  // The plane in a direction of the camera's frame, interpolated. Nothing where the sensor has none.
  [[nodiscard]] std::optional<SensorPlane> at(const Vec3d& direction) const;
};

inline size_t weightOf(const SensorMap& map) { return map.planes.pixels.bytes(); }

// `lens` is the photo's. The depths are multiplied by `scale`.
SensorMap fitSensorMap(const SensorDepth& depth, const Intrinsics& lens, double scale);

}  // namespace resurface

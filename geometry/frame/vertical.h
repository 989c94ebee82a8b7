// Finds which way is up in a model, from the best evidence that its photos give.
#pragma once

#include "geometry/frame/sensor_tags.h"
#include "geometry/frame/world_frame.h"

namespace resurface {

struct Vertical {
  Vec3d up;
  WorldFrame::Evidence from;
  double error;  // what such evidence is usually off by, in radians
};

// In order of trust: gimbal tags, an axis that the camera turns about, the ground under downward photos, and level
// photos. `ups` holds the direction in each photo that is up when it is shown. `tags` may be empty.
// `levelSpread` is what levelSpreadOf() gives for their GPS fixes.
Vertical findVertical(const SparseModel& model, std::span<const Vec2d> ups, std::span<const SensorTags> tags = {},
                      double levelSpread = 0);

// The camera's right, down and forward in the world, once the photo is rotated as a viewer would turn it.
Mat3d axesAsShown(const SparseModel& model, uint32_t photo, const Vec2d& up);

}  // namespace resurface

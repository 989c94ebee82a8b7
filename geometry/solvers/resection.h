// A calibrated camera's pose from known points. The minimal solver is Grunert's: the law of cosines on three
// rays gives a quartic in the ratio of two depths (Haralick, Lee, Ottenberg, Nolle 1994).
#pragma once

#include "geometry/camera/camera.h"
#include "geometry/solvers/ransac.h"

namespace resurface {

struct PointSighting {
  Vec3d world;
  Vec2d onPlane;  // z = 1
};

std::optional<Consensus<Pose>> estimatePose(std::span<const PointSighting> sightings, const RansacOptions& options);

}  // namespace resurface

// Absolute pose: a calibrated camera's pose from known points, by P3P in RANSAC. The P3P solver is Grunert's: the law
// of cosines on three rays gives a quartic in the ratio of two depths (Haralick, Lee, Ottenberg, Nolle 1994).
#pragma once

#include "geometry/camera/camera.h"
#include "geometry/solvers/ransac.h"

namespace resurface {

struct PointBearing {
  Vec3d world;
  Bearing bearing;
};

// The threshold is on the bearings' tangent planes.
std::optional<RansacResult<Pose>> estimateAbsolutePose(std::span<const PointBearing> observations,
                                                       const RansacOptions& options);

}  // namespace resurface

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

struct ZoomedPose {
  Pose pose;
  double zoom = 1;  // the factor on the focal length that the bearings were made with
};

// The same with an unknown focal length, for the bearings of an ordinary lens. A sample is four points: P3P on three
// tries a ladder of focal lengths, and Gauss-Newton on all four refines the best.
std::optional<RansacResult<ZoomedPose>> estimateAbsolutePoseAndZoom(std::span<const PointBearing> observations,
                                                                    const RansacOptions& options);

}  // namespace resurface

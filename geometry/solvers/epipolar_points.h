// The epipolar constraint for any lens: second^T F first = 0 holds for these points. They are undistorted pixels for an
// ordinary lens, and bearings for a wide one, whose field no image plane holds.
#pragma once

#include <vector>

#include "geometry/camera/camera.h"

namespace resurface {

// A pixel has z = 1. A bearing is as long as the focal length, so that its distance from a plane is in pixels too.
inline Vec3d epipolarPointOf(const Intrinsics& lens, const Vec2d& pixel) {
  return lens.isWide() ? normalized(lens.unproject(pixel)) * lens.focal() : homogeneous(lens.undistort(pixel));
}

// F for such points, from an essential matrix or from known cameras.
Mat3d epipolarMatrixOf(const Intrinsics& first, const Intrinsics& second, const Mat3d& essential);
Mat3d epipolarMatrixOf(const Camera& first, const Camera& second);

// The squared Sampson distance of two pixels under such an F.
double epipolarErrorSquared(const Intrinsics& first, const Intrinsics& second, const Mat3d& matrix,
                            const Vec2d& inFirst, const Vec2d& inSecond);

// The pixels of a photo that lie on `line`, which is F times a point of the other photo, in order along it.
std::vector<Vec2d> epipolarCurve(const Intrinsics& lens, const Vec3d& line);

}  // namespace resurface

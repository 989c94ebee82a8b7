#pragma once

#include "gpu/base/linear.h"

namespace resurface {

struct Quaternion {
  double w = 1;
  Vec3d v{0, 0, 0};
};

// Unit length, with w >= 0.
Quaternion toQuaternion(const Mat3d& rotation);
// The quaternion may have any length but 0.
Mat3d toRotation(const Quaternion& quaternion);

// A rotation vector is the axis times the angle in radians.
Mat3d fromRotationVector(const Vec3d& turn);
Vec3d toRotationVector(const Mat3d& rotation);

inline double angleBetween(const Mat3d& a, const Mat3d& b) { return norm(toRotationVector(a * b.transposed())); }

// A right-handed frame, as rows, whose z is along `z` and whose x is as near to `xHint` as that allows.
Mat3d frameAlong(const Vec3d& z, const Vec3d& xHint);
Mat3d frameAlong(const Vec3d& z);

}  // namespace resurface

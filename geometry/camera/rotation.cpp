#include "geometry/camera/rotation.h"

#include <algorithm>
#include <array>

namespace resurface {

Quaternion toQuaternion(const Mat3d& rotation) {
  const auto& [x, y, z] = rotation;
  // Each candidate is the quaternion times four times one of its entries; the longest is the best conditioned.
  const std::array<Quaternion, 4> candidates{{{1 + x.x + y.y + z.z, {z.y - y.z, x.z - z.x, y.x - x.y}},
                                              {z.y - y.z, {1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x}},
                                              {x.z - z.x, {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y}},
                                              {y.x - x.y, {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z}}}};
  const auto length = [](const Quaternion& q) { return std::sqrt(q.w * q.w + dot(q.v, q.v)); };
  const Quaternion best = std::ranges::max(candidates, {}, length);
  const double scale = (best.w < 0 ? -1 : 1) / length(best);
  return {best.w * scale, best.v * scale};
}

Mat3d toRotation(const Quaternion& quaternion) {
  const Mat3d turn = crossMatrix(quaternion.v);
  const double scale = 2 / (square(quaternion.w) + dot(quaternion.v, quaternion.v));
  return Mat3d::identity() + (turn * quaternion.w + turn * turn) * scale;
}

Mat3d fromRotationVector(const Vec3d& turn) {
  const SineCosine half = sineCosine(norm(turn) / 2);
  return toRotation({half.cosine, normalized(turn) * half.sine});
}

Vec3d toRotationVector(const Mat3d& rotation) {
  const Quaternion quaternion = toQuaternion(rotation);
  return normalized(quaternion.v) * (2 * angleOf(norm(quaternion.v), quaternion.w));
}

Mat3d frameAlong(const Vec3d& z, const Vec3d& xHint) {
  const Vec3d unitZ = normalized(z);
  const Vec3d unitY = normalized(cross(unitZ, xHint));
  return {cross(unitY, unitZ), unitY, unitZ};
}

Mat3d frameAlong(const Vec3d& z) {
  return frameAlong(z, magnitude(z.x) < 0.9 * norm(z) ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0});
}

}  // namespace resurface

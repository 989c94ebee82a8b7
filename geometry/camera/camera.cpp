#include "geometry/camera/camera.h"

namespace resurface {

bool Camera::sees(const Vec3d& world) const {
  const Vec3d local = pose.toCamera(world);
  if (!(local.z > 0)) return false;
  const Vec3d pixel = intrinsics.matrix() * (local / local.z);
  return pixel.x >= 0 && pixel.y >= 0 && pixel.x <= intrinsics.width - 1 && pixel.y <= intrinsics.height - 1;
}

std::optional<SplitProjection> splitProjection(const Mat3d& left, const Vec3d& last) {
  const double determinant = left.determinant();
  if (!(magnitude(determinant) > 1e-9 * norm(left.x) * norm(left.y) * norm(left.z))) return std::nullopt;
  const Mat3d scaled = left * ((determinant > 0 ? 1 : -1) / norm(left.z));
  Mat3d rotation{};
  rotation.z = scaled.z;
  rotation.x = normalized(cross(scaled.y, rotation.z));
  rotation.y = cross(rotation.z, rotation.x);
  const Mat3d k = scaled * rotation.transposed();
  const Intrinsics intrinsics{0, 0, k.x.x, k.y.y, k.x.z, k.y.z};
  return SplitProjection{{intrinsics, {rotation, -(left.inverse() * last)}}, k.x.y};
}

}  // namespace resurface

#include "geometry/camera.h"

namespace resurface {

Vec2d Intrinsics::toPlane(const Vec2d& pixel) const {
  const Vec2d distorted{(pixel.x - cx) / fx, (pixel.y - cy) / fy};
  const double target = norm(distorted);
  if (!isDistorted() || target == 0) return distorted;
  double radius = target;
  for (int step = 0; step < 8; ++step) {
    const double r2 = radius * radius;
    // Past the radius where the model folds back, Newton's step is held to a gentle one.
    const double slope = greater(1 + r2 * (3 * k1 + 5 * k2 * r2), 0.25);
    radius -= (radius * (1 + r2 * (k1 + r2 * k2)) - target) / slope;
    radius = clampTo(radius, target / 2, target * 2);
  }
  return distorted * (radius / target);
}

Intrinsics Intrinsics::resized(int newWidth, int newHeight) const {
  const double sx = static_cast<double>(newWidth) / width;
  const double sy = static_cast<double>(newHeight) / height;
  return {newWidth, newHeight, fx * sx, fy * sy, (cx + 0.5) * sx - 0.5, (cy + 0.5) * sy - 0.5, k1, k2};
}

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

// Cameras look along +z, with x right and y down. The centre of the top-left pixel is (0, 0).
#pragma once

#include <optional>

#include "gpu/linear.h"

namespace resurface {

// A pinhole with radial distortion: a point at (x, y) on the plane z = 1 moves by 1 + k1 r^2 + k2 r^4.
struct Intrinsics {
  int width = 0;
  int height = 0;
  double fx = 1, fy = 1, cx = 0, cy = 0;
  double k1 = 0, k2 = 0;

  static Intrinsics centred(int width, int height, double focal) {
    return {width, height, focal, focal, (width - 1) / 2.0, (height - 1) / 2.0};
  }

  [[nodiscard]] RS_SHARED Vec2d toPixel(const Vec2d& point) const {
    const double r2 = dot(point, point);
    const double stretch = 1 + r2 * (k1 + r2 * k2);
    return {fx * stretch * point.x + cx, fy * stretch * point.y + cy};
  }

  // The inverse of toPixel.
  [[nodiscard]] Vec2d toPlane(const Vec2d& pixel) const;

  [[nodiscard]] Mat3d matrix() const { return {{fx, 0, cx}, {0, fy, cy}, {0, 0, 1}}; }
  [[nodiscard]] double focal() const { return (fx + fy) / 2; }
  [[nodiscard]] int longerSide() const { return greater(width, height); }
  [[nodiscard]] bool isDistorted() const { return k1 != 0 || k2 != 0; }

  // The same camera for a resampled image.
  [[nodiscard]] Intrinsics resized(int newWidth, int newHeight) const;

  bool operator==(const Intrinsics&) const = default;
};

struct Pose {
  Mat3d rotation = Mat3d::identity();  // world to camera
  Vec3d centre{0, 0, 0};

  [[nodiscard]] Vec3d toCamera(const Vec3d& world) const { return rotation * (world - centre); }
  [[nodiscard]] Vec3d translation() const { return -(rotation * centre); }
};

struct Camera {
  Intrinsics intrinsics;
  Pose pose;

  // Nothing for a point behind the camera.
  [[nodiscard]] std::optional<Vec2d> project(const Vec3d& world) const {
    const Vec3d local = pose.toCamera(world);
    if (!(local.z > 0)) return std::nullopt;
    return intrinsics.toPixel({local.x / local.z, local.y / local.z});
  }

  // The world direction through a pixel, scaled to depth 1.
  [[nodiscard]] Vec3d ray(const Vec2d& pixel) const {
    return pose.rotation.transposed() * homogeneous(intrinsics.toPlane(pixel));
  }

  [[nodiscard]] bool sees(const Vec3d& world) const;
};

// Splits P = [left | last] = s K R [I | -C], for any factor s but 0. Gives nothing if P has no finite centre.
// K's skew, which Intrinsics cannot hold, is returned beside it.
struct SplitProjection {
  Camera camera;
  double skew = 0;
};
std::optional<SplitProjection> splitProjection(const Mat3d& left, const Vec3d& last);

}  // namespace resurface

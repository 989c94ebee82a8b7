// Cameras look along +z, with x right and y down. The centre of the top-left pixel is (0, 0).
#pragma once

#include <optional>

#include "geometry/camera/lens_model.h"

namespace resurface {

struct Pose {
  Mat3d rotation = Mat3d::identity();  // world to camera
  Vec3d centre{0, 0, 0};

  static Pose fromTranslation(const Mat3d& rotation, const Vec3d& translation) {
    return {rotation, -(rotation.transposed() * translation)};
  }

  [[nodiscard]] Vec3d toCamera(const Vec3d& world) const { return rotation * (world - centre); }
  [[nodiscard]] Vec3d translation() const { return -(rotation * centre); }
};

struct Camera {
  Intrinsics intrinsics;
  Pose pose;

  // Nothing for a point that the lens cannot see, such as one behind an ordinary camera.
  [[nodiscard]] std::optional<Vec2d> project(const Vec3d& world) const {
    return intrinsics.project(pose.toCamera(world));
  }

  // The world direction through a pixel, of any length.
  [[nodiscard]] Vec3d unproject(const Vec2d& pixel) const {
    return pose.rotation.transposed() * intrinsics.unproject(pixel);
  }

  // The same scaled to depth 1, for the pinhole cameras of depth maps.
  [[nodiscard]] Vec3d ray(const Vec2d& pixel) const {
    return pose.rotation.transposed() * homogeneous(intrinsics.toPlane(pixel));
  }

  // Whether the point lies within the pinhole image of the same matrix and size.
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

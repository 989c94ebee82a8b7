// How a lens maps directions in the camera's frame to pixels, and back. The centre of the top-left pixel is (0, 0).
//
// Each lens model is a type with three functions on normalised image points, ((x - cx) / fx, (y - cy) / fy):
//   project(direction)  the point, or nothing if the lens does not see that way
//   unproject(point)    the direction, of any length
//   bearing(point)      the direction, with the plane on which its errors are measured
#pragma once

#include <optional>

#include "gpu/base/linear.h"

namespace resurface {

// A lens's model and its coefficients, named as in OpenCV. Only k1 and k2 are estimated; the rest come with given
// cameras.
struct Distortion {
  double k1 = 0, k2 = 0, p1 = 0, p2 = 0, k3 = 0, k4 = 0, k5 = 0, k6 = 0;
  bool fisheye = false;
  bool spherical = false;  // has no coefficients

  // From the plane z = 1 to a normalised image point and back, for resampling to one pinhole image. A direction that
  // does not meet the plane counts as one at 89 degrees; pinhole_views.h covers those.
  [[nodiscard]] RS_SHARED Vec2d apply(const Vec2d& point) const;
  [[nodiscard]] Vec2d undo(const Vec2d& distorted) const;

  bool operator==(const Distortion&) const = default;
};

// An observed direction in the camera's frame. Solvers measure its error on a tangent plane, where a pixel is about
// 1 / focal wide. That lets one solver serve any lens.
struct Bearing {
  Vec3d direction;                         // to the tangent plane
  Mat3d tangentFrame = Mat3d::identity();  // the rotation after which that plane is z = 1
};

// Brown-Conrady: radius r on the plane z = 1 is scaled by (1 + k1 r^2 + k2 r^4 + k3 r^6) / (1 + k4 r^2 + k5 r^4 +
// k6 r^6), and p1 and p2 add tangential distortion.
struct PerspectiveLens {
  const Distortion& coefficients;

  [[nodiscard]] RS_SHARED Vec2d distort(const Vec2d& point) const {
    const Distortion& c = coefficients;
    const double r2 = dot(point, point);
    const double radial = (1 + r2 * (c.k1 + r2 * (c.k2 + r2 * c.k3))) / (1 + r2 * (c.k4 + r2 * (c.k5 + r2 * c.k6)));
    const double tangential = 2 * (c.p1 * point.y + c.p2 * point.x);
    return point * (radial + tangential) + Vec2d{c.p2, c.p1} * r2;
  }

  [[nodiscard]] std::optional<Vec2d> project(const Vec3d& direction) const {
    if (!(direction.z > 0)) return std::nullopt;
    return distort({direction.x / direction.z, direction.y / direction.z});
  }

  [[nodiscard]] Vec3d unproject(const Vec2d& point) const;
  [[nodiscard]] Bearing bearing(const Vec2d& point) const { return {unproject(point)}; }
};

// Kannala-Brandt: a direction at the angle t from the axis lands at the radius t (1 + k1 t^2 + k2 t^4 + k3 t^6 +
// k4 t^8). The angle may exceed 90 degrees.
struct FisheyeLens {
  const Distortion& coefficients;

  [[nodiscard]] RS_SHARED double radiusAt(double angle) const {
    const Distortion& c = coefficients;
    const double t2 = angle * angle;
    return angle * (1 + t2 * (c.k1 + t2 * (c.k2 + t2 * (c.k3 + t2 * c.k4))));
  }

  // Without the test of whether the lens sees that way.
  [[nodiscard]] RS_SHARED Vec2d imageOf(const Vec3d& direction) const {
    const Vec2d sideways{direction.x, direction.y};
    return norm(sideways) > 0 ? sideways * (radiusAt(angleOf(norm(sideways), direction.z)) / norm(sideways)) : sideways;
  }

  [[nodiscard]] std::optional<Vec2d> project(const Vec3d& direction) const;
  [[nodiscard]] Vec3d unproject(const Vec2d& point) const;
  [[nodiscard]] Bearing bearing(const Vec2d& point) const;
};

// Equirectangular: the point is the longitude and the latitude of the direction, in radians, with the poles along y.
struct SphericalLens {
  [[nodiscard]] static RS_SHARED Vec2d imageOf(const Vec3d& direction) {
    return {angleOf(direction.x, direction.z), angleOf(direction.y, norm(Vec2d{direction.x, direction.z}))};
  }

  [[nodiscard]] static std::optional<Vec2d> project(const Vec3d& direction) { return imageOf(direction); }
  [[nodiscard]] static Vec3d unproject(const Vec2d& point);
  [[nodiscard]] static Bearing bearing(const Vec2d& point);
};

// Calls use(lens) with the type that the coefficients are for.
template <class Use>
auto withLens(const Distortion& distortion, const Use& use) {
  if (distortion.spherical) return use(SphericalLens{});
  return distortion.fisheye ? use(FisheyeLens{distortion}) : use(PerspectiveLens{distortion});
}

RS_SHARED Vec2d Distortion::apply(const Vec2d& point) const {
  if (spherical) return SphericalLens::imageOf(homogeneous(point));
  return fisheye ? FisheyeLens{*this}.imageOf(homogeneous(point)) : PerspectiveLens{*this}.distort(point);
}

struct Intrinsics {
  int width = 0;
  int height = 0;
  double fx = 1, fy = 1, cx = 0, cy = 0;
  Distortion distortion{};

  static Intrinsics centred(int width, int height, double focal) {
    return {width, height, focal, focal, (width - 1) / 2.0, (height - 1) / 2.0};
  }

  // The whole sphere: 360 degrees across, and 180 down.
  static Intrinsics equirectangular(int width, int height) {
    return {width, height, width / (2 * kPi), height / kPi, (width - 1) / 2.0, (height - 1) / 2.0, {.spherical = true}};
  }

  // The lens model's three functions, for pixels.
  [[nodiscard]] std::optional<Vec2d> project(const Vec3d& direction) const {
    const std::optional<Vec2d> point = withLens(distortion, [&](const auto& lens) { return lens.project(direction); });
    if (!point) return std::nullopt;
    return Vec2d{fx * point->x + cx, fy * point->y + cy};
  }
  [[nodiscard]] Vec3d unproject(const Vec2d& pixel) const {
    return withLens(distortion, [&](const auto& lens) { return lens.unproject(normalise(pixel)); });
  }
  [[nodiscard]] Bearing bearing(const Vec2d& pixel) const {
    return withLens(distortion, [&](const auto& lens) { return lens.bearing(normalise(pixel)); });
  }

  // Between pixels and the plane z = 1, for resampling to a pinhole image.
  [[nodiscard]] RS_SHARED Vec2d toPixel(const Vec2d& point) const {
    const Vec2d distorted = distortion.apply(point);
    return {fx * distorted.x + cx, fy * distorted.y + cy};
  }
  [[nodiscard]] Vec2d toPlane(const Vec2d& pixel) const { return distortion.undo(normalise(pixel)); }

  // Where the pixel lies in the pinhole image of the same matrix.
  [[nodiscard]] Vec2d undistort(const Vec2d& pixel) const {
    const Vec2d point = toPlane(pixel);
    return {fx * point.x + cx, fy * point.y + cy};
  }

  [[nodiscard]] Vec2d normalise(const Vec2d& pixel) const { return {(pixel.x - cx) / fx, (pixel.y - cy) / fy}; }
  [[nodiscard]] Mat3d matrix() const { return {{fx, 0, cx}, {0, fy, cy}, {0, 0, 1}}; }
  [[nodiscard]] double focal() const { return (fx + fy) / 2; }
  [[nodiscard]] int longerSide() const { return greater(width, height); }
  [[nodiscard]] bool isDistorted() const { return distortion != Distortion{}; }
  // Whether it may see more than one pinhole image can hold.
  [[nodiscard]] bool isWide() const { return distortion.fisheye || distortion.spherical; }

  // The same camera for a resampled image.
  [[nodiscard]] Intrinsics resized(int newWidth, int newHeight) const;

  bool operator==(const Intrinsics&) const = default;
};

}  // namespace resurface

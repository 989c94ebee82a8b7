// How a lens maps the plane z = 1 to pixels. The centre of the top-left pixel is (0, 0).
#pragma once

#include "gpu/base/linear.h"

namespace resurface {

// OpenCV's two models. We estimate only k1 and k2; the rest come with given cameras.
//   ordinary: radius r is stretched by (1 + k1 r^2 + k2 r^4 + k3 r^6) / (1 + k4 r^2 + k5 r^4 + k6 r^6), then p1, p2
//   fisheye:  radius r becomes t (1 + k1 t^2 + k2 t^4 + k3 t^6 + k4 t^8), where t = atan r
struct Distortion {
  double k1 = 0, k2 = 0, p1 = 0, p2 = 0, k3 = 0, k4 = 0, k5 = 0, k6 = 0;
  bool fisheye = false;

  [[nodiscard]] RS_SHARED Vec2d apply(const Vec2d& point) const {
    const double r2 = dot(point, point);
    if (fisheye && r2 > 0) {
      const double angle = angleOf(norm(point), 1.0);
      const double t2 = angle * angle;
      return point * (angle * (1 + t2 * (k1 + t2 * (k2 + t2 * (k3 + t2 * k4)))) / norm(point));
    }
    const double stretch = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
    const double twist = 2 * (p1 * point.y + p2 * point.x);
    return point * (stretch + twist) + Vec2d{p2, p1} * r2;
  }

  [[nodiscard]] Vec2d undo(const Vec2d& distorted) const;

  bool operator==(const Distortion&) const = default;
};

struct Intrinsics {
  int width = 0;
  int height = 0;
  double fx = 1, fy = 1, cx = 0, cy = 0;
  Distortion distortion{};

  static Intrinsics centred(int width, int height, double focal) {
    return {width, height, focal, focal, (width - 1) / 2.0, (height - 1) / 2.0};
  }

  [[nodiscard]] RS_SHARED Vec2d toPixel(const Vec2d& point) const {
    const Vec2d distorted = distortion.apply(point);
    return {fx * distorted.x + cx, fy * distorted.y + cy};
  }

  // The inverse of toPixel.
  [[nodiscard]] Vec2d toPlane(const Vec2d& pixel) const {
    return distortion.undo({(pixel.x - cx) / fx, (pixel.y - cy) / fy});
  }

  // Where the pixel would be without distortion.
  [[nodiscard]] Vec2d undistort(const Vec2d& pixel) const {
    const Vec2d point = toPlane(pixel);
    return {fx * point.x + cx, fy * point.y + cy};
  }

  [[nodiscard]] Mat3d matrix() const { return {{fx, 0, cx}, {0, fy, cy}, {0, 0, 1}}; }
  [[nodiscard]] double focal() const { return (fx + fy) / 2; }
  [[nodiscard]] int longerSide() const { return greater(width, height); }
  [[nodiscard]] bool isDistorted() const { return distortion != Distortion{}; }

  // The same camera for a resampled image.
  [[nodiscard]] Intrinsics resized(int newWidth, int newHeight) const;

  bool operator==(const Intrinsics&) const = default;
};

}  // namespace resurface

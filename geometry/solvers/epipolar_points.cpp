#include "geometry/solvers/epipolar_points.h"

#include "geometry/camera/pinhole_views.h"
#include "geometry/camera/rotation.h"

namespace resurface {
namespace {

Mat3d toDirections(const Intrinsics& lens) { return lens.isWide() ? Mat3d::identity() : lens.matrix().inverse(); }

}  // namespace

Mat3d epipolarMatrixOf(const Intrinsics& first, const Intrinsics& second, const Mat3d& essential) {
  return toDirections(second).transposed() * essential * toDirections(first);
}

Mat3d epipolarMatrixOf(const Camera& first, const Camera& second) {
  return epipolarMatrixOf(first.intrinsics, second.intrinsics,
                          second.pose.rotation * crossMatrix(normalized(first.pose.centre - second.pose.centre)) *
                              first.pose.rotation.transposed());
}

double epipolarErrorSquared(const Intrinsics& first, const Intrinsics& second, const Mat3d& matrix,
                            const Vec2d& inFirst, const Vec2d& inSecond) {
  const Vec3d from = epipolarPointOf(first, inFirst);
  const Vec3d to = epipolarPointOf(second, inSecond);
  const Vec3d lineInSecond = matrix * from;
  const Vec3d lineInFirst = matrix.transposed() * to;
  // A pixel moves within its plane, and a bearing in all three coordinates.
  const double gradientSquared = square(lineInSecond.x) + square(lineInSecond.y) + square(lineInFirst.x) +
                                 square(lineInFirst.y) + (second.isWide() ? square(lineInSecond.z) : 0) +
                                 (first.isWide() ? square(lineInFirst.z) : 0);
  return square(dot(lineInSecond, to)) / gradientSquared;
}

std::vector<Vec2d> epipolarCurve(const Intrinsics& lens, const Vec3d& line) {
  constexpr int kSteps = 400;
  std::vector<Vec2d> pixels;
  const auto add = [&](const Vec2d& at) {
    if (at.x >= -0.5 && at.y >= -0.5 && at.x <= lens.width - 0.5 && at.y <= lens.height - 0.5) pixels.push_back(at);
  };
  if (lens.isWide()) {
    // A great circle. It starts straight behind, where a spherical photo has its seam.
    const Vec3d onSeam = cross(line, Vec3d{1, 0, 0});
    const Mat3d axes = frameAlong(line, norm(onSeam) > 0 ? onSeam * -std::copysign(1, onSeam.z) : Vec3d{0, 0, -1});
    const double field = fieldAngleOf(lens);
    for (int step = 0; step < kSteps; ++step) {
      const auto [sine, cosine] = sineCosine(2 * kPi * (step + 0.5) / kSteps);
      const Vec3d direction = axes.x * cosine + axes.y * sine;
      const std::optional<Vec2d> pixel = lens.project(direction);
      if (pixel && angleBetween(direction, Vec3d{0, 0, 1}) <= field) add(*pixel);
    }
    return pixels;
  }
  const Vec2d across{line.x, line.y};
  const Vec2d middle = Vec2d{lens.cx, lens.cy} - across * (dot(line, Vec3d{lens.cx, lens.cy, 1}) / dot(across, across));
  for (int step = -kSteps / 2; step <= kSteps / 2; ++step) {
    const Vec2d ideal = middle + Vec2d{-line.y, line.x} * (1.5 * lens.longerSide() * step / (kSteps * norm(across)));
    add(lens.toPixel(lens.normalise(ideal)));
  }
  return pixels;
}

}  // namespace resurface

#include "geometry/camera/lens_model.h"

#include "geometry/camera/rotation.h"

namespace resurface {
namespace {

constexpr int kMaxNewtonSteps = 20;
constexpr double kDifferenceStep = 1e-7;
// A fitted model folds back on itself beyond the data that it saw. Its derivative falls to 0 there.
constexpr double kMinDerivative = 0.01;

double derivativeOf(const FisheyeLens& lens, double angle) {
  return (lens.radiusAt(angle + kDifferenceStep) - lens.radiusAt(angle)) / kDifferenceStep;
}

}  // namespace

// Newton's method, which stops at a fold.
Vec3d PerspectiveLens::unproject(const Vec2d& point) const {
  if (coefficients == Distortion{}) return homogeneous(point);
  Vec2d ideal = point;
  for (int step = 0; step < kMaxNewtonSteps; ++step) {
    const Vec2d image = distort(ideal);
    const Vec2d residual = point - image;
    if (dot(residual, residual) < 1e-22) break;
    const Vec2d byX = (distort(ideal + Vec2d{kDifferenceStep, 0}) - image) * (1 / kDifferenceStep);
    const Vec2d byY = (distort(ideal + Vec2d{0, kDifferenceStep}) - image) * (1 / kDifferenceStep);
    const double determinant = byX.x * byY.y - byY.x * byX.y;
    if (!(determinant > kMinDerivative)) break;
    ideal = ideal +
            Vec2d{byY.y * residual.x - byY.x * residual.y, byX.x * residual.y - byX.y * residual.x} * (1 / determinant);
  }
  return homogeneous(ideal);
}

std::optional<Vec2d> FisheyeLens::project(const Vec3d& direction) const {
  const Vec2d sideways{direction.x, direction.y};
  if (!(norm(sideways) > 0)) return direction.z > 0 ? std::optional(Vec2d{0, 0}) : std::nullopt;
  const double angle = angleOf(norm(sideways), direction.z);
  // Past a fold, what lies behind the camera would land in the picture.
  if (!(direction.z > 0) && !(radiusAt(angle) > radiusAt(kPi / 2) && derivativeOf(*this, angle) > 0))
    return std::nullopt;
  return imageOf(direction);
}

// Newton's method on the angle, which stops at a fold.
Vec3d FisheyeLens::unproject(const Vec2d& point) const {
  const double radius = norm(point);
  if (!(radius > 0)) return {0, 0, 1};
  double angle = lesser(radius, 1.0);  // a start further out might lie past a fold
  for (int step = 0; step < kMaxNewtonSteps; ++step) {
    const double residual = radius - radiusAt(angle);
    const double derivative = derivativeOf(*this, angle);
    if (magnitude(residual) < 1e-13 || !(derivative > kMinDerivative)) break;
    angle = clampTo(angle + clampTo(residual / derivative, -0.3, 0.3), 0.0, kPi);
  }
  const auto [sine, cosine] = sineCosine(angle);
  return {point.x / radius * sine, point.y / radius * sine, cosine};
}

// A pixel spans about the same angle everywhere, so the plane touches the unit sphere.
Bearing FisheyeLens::bearing(const Vec2d& point) const {
  const Vec3d direction = unproject(point);
  return {direction, frameAlong(direction)};
}

Vec3d SphericalLens::unproject(const Vec2d& point) {
  const SineCosine longitude = sineCosine(point.x);
  const SineCosine latitude = sineCosine(point.y);
  return {latitude.cosine * longitude.sine, latitude.sine, latitude.cosine * longitude.cosine};
}

Bearing SphericalLens::bearing(const Vec2d& point) {
  const Vec3d direction = unproject(point);
  return {direction, frameAlong(direction)};
}

Vec2d Distortion::undo(const Vec2d& distorted) const {
  constexpr double kTangentOf89Degrees = 57.29;
  const Vec3d direction = withLens(*this, [&](const auto& lens) { return lens.unproject(distorted); });
  const Vec2d sideways{direction.x, direction.y};
  if (!fisheye && !spherical) return sideways;
  return sideways * (1 / greater(direction.z, greater(norm(sideways), 1e-9) / kTangentOf89Degrees));
}

Intrinsics Intrinsics::resized(int newWidth, int newHeight) const {
  if (distortion.spherical) return equirectangular(newWidth, newHeight);
  const double sx = static_cast<double>(newWidth) / width;
  const double sy = static_cast<double>(newHeight) / height;
  return {newWidth, newHeight, fx * sx, fy * sy, (cx + 0.5) * sx - 0.5, (cy + 0.5) * sy - 0.5, distortion};
}

}  // namespace resurface

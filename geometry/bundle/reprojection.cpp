#include "geometry/bundle/reprojection.h"

namespace resurface {
namespace {

Vec2d projectThrough(const Distortion& distortion, const Vec3d& local) {
  return withLens(distortion, [&](const auto& lens) { return lens.project(local); }).value_or(Vec2d{NAN, NAN});
}

}  // namespace

PreparedLens::PreparedLens(const Intrinsics& start, const double* block, const double* further,
                           const LensBlock& variables)
    : intrinsics(start), byZoom{start.fx, start.fy}, byAspect(block[0] * start.fy), mask(variables) {
  Distortion& distortion = intrinsics.distortion;
  if (further != nullptr) {
    byZoom.y *= further[0];
    distortion.k3 = further[1];
    distortion.p1 = further[2];
    distortion.p2 = further[3];
  }
  intrinsics.fx = block[0] * byZoom.x;
  intrinsics.fy = block[0] * byZoom.y;
  intrinsics.cx = block[1];
  intrinsics.cy = block[2];
  distortion.k1 = block[3];
  distortion.k2 = block[4];
  isPolynomial = distortion == Distortion{distortion.k1, distortion.k2, distortion.p1, distortion.p2, distortion.k3};
}

[[gnu::noinline]] Vec2d PreparedLens::projectAny(const Vec3d& local) const {
  return projectThrough(intrinsics.distortion, local);
}

// By forward differences, so that a lens model need only say how it projects.
[[gnu::noinline]] LinearisedProjection PreparedLens::lineariseAny(const Vec3d& local) const {
  constexpr double kStep = 1e-8;  // about the root of a double's precision, which balances truncation and rounding
  const Vec2d point = projectAny(local);
  const double step = kStep * norm(local);
  const auto along = [&](const Vec3d& axis) { return (projectAny(local + axis * step) - point) * (1 / step); };
  const auto by = [&](double Distortion::*coefficient) {
    Distortion moved = intrinsics.distortion;
    moved.*coefficient += kStep;
    return (projectThrough(moved, local) - point) * (1 / kStep);
  };
  const Vec2d x = along({1, 0, 0});
  const Vec2d y = along({0, 1, 0});
  const Vec2d z = along({0, 0, 1});
  return {point, {{{x.x, y.x, z.x}, {x.y, y.y, z.y}}}, by(&Distortion::k1), by(&Distortion::k2)};
}

PreparedCameras::PreparedCameras(const BundleAdjustmentProblem& problem, const BundleParameters& at) {
  for (size_t i = 0; i < at.poses.size(); ++i) poses.emplace_back(at.poses[i].data(), problem.startRotations[i]);
  const size_t count = problem.startLenses.size();
  for (size_t i = 0; i < count; ++i) {
    lenses.emplace_back(problem.startLenses[i], at.lenses[i].data(),
                        problem.hasFurtherTerms() ? at.lenses[count + i].data() : nullptr, problem.lensMasks[i]);
  }
}

}  // namespace resurface

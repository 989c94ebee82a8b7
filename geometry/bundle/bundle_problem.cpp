#include "geometry/bundle/bundle_problem.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "geometry/camera/rotation.h"
#include "gpu/launch/launch.h"

namespace resurface {
namespace {

Vec3d vectorAt(const double* first) { return {first[0], first[1], first[2]}; }

// One coordinate of a projection, in pixels from the principal point, and its derivatives.
struct ProjectedCoordinate {
  double value;
  Vec3d byLocal;  // the point in the camera's frame
  double byK1, byK2;
};

// The lens that we estimate has k1 and k2 alone. It is worth derivatives in closed form.
ProjectedCoordinate projectRadially(const Vec3d& local, int axis, double focal, double k1, double k2) {
  const Vec3d ideal{local.x / local.z, local.y / local.z, 0};
  const double r2 = dot(ideal, ideal);
  const double radial = 1 + r2 * (k1 + r2 * k2);
  const double undistorted = focal * ideal[axis];
  const Vec3d byIdeal =
      Vec3d{1.0 - axis, 1.0 * axis, 0} * (focal * radial) + ideal * (2 * undistorted * (k1 + 2 * r2 * k2));
  return {undistorted * radial, Vec3d{byIdeal.x, byIdeal.y, -dot(byIdeal, ideal)} / local.z, undistorted * r2,
          undistorted * r2 * r2};
}

// By forward differences, so that a lens model need only say how it projects.
ProjectedCoordinate projectThrough(const Distortion& distortion, const Vec3d& local, int axis, double focal) {
  constexpr double kStep = 1e-8;  // about the root of a double's precision, which balances truncation and rounding
  const auto valueAt = [&](const Vec3d& direction, double k1Step = 0, double k2Step = 0) {
    Distortion moved = distortion;
    moved.k1 += k1Step;
    moved.k2 += k2Step;
    const Vec2d point =
        withLens(moved, [&](const auto& lens) { return lens.project(direction); }).value_or(Vec2d{NAN, NAN});
    return focal * (axis == 0 ? point.x : point.y);
  };
  const double value = valueAt(local);
  const double step = kStep * norm(local);
  const Vec3d changes{valueAt(local + Vec3d{step, 0, 0}) - value, valueAt(local + Vec3d{0, step, 0}) - value,
                      valueAt(local + Vec3d{0, 0, step}) - value};
  return {value, changes / step, (valueAt(local, kStep) - value) / kStep, (valueAt(local, 0, kStep) - value) / kStep};
}

}  // namespace

DistanceResidual::Linearised DistanceResidual::linearise(const double* firstPoint, const double* secondPoint) const {
  const Vec3d between = vectorAt(firstPoint) - vectorAt(secondPoint);
  return {(norm(between) - distance) * weight, normalized(between) * weight};
}

std::vector<uint32_t> BundleAdjustmentProblem::coupledPoints() const {
  std::set<uint32_t> points;
  for (const DistanceResidual& distance : distances) points.insert({distance.first, distance.second});
  return {points.begin(), points.end()};
}

// The chain rule is written out, which spares carrying 14 partial derivatives through every operation.
void BundleAdjustmentProblem::evaluate(const Reprojection& observation, const double* const* blocks, double* residuals,
                                       double** jacobians) const {
  const double weight = 1.0 / observation.uncertainty;
  const Vec3d rotationStep = vectorAt(blocks[0]);
  LensBlock lens{};
  std::copy_n(blocks[1], lens.size(), lens.begin());
  const auto [zoom, cx, cy, k1, k2] = lens;
  const Intrinsics& start = startLenses[observation.lens];
  Distortion distortion = start.distortion;
  distortion.k1 = k1;
  distortion.k2 = k2;
  const bool isRadial = distortion == Distortion{k1, k2};
  const Mat3d rotation = toRotation({1, rotationStep}) * startRotations[observation.photo];
  const Vec3d local = rotation * (vectorAt(blocks[2]) - vectorAt(blocks[0] + 3));
  for (int axis = 0; axis < 2; ++axis) {
    const double focal = zoom * (axis == 0 ? start.fx : start.fy);
    const auto [value, byLocal, byK1, byK2] =
        isRadial ? projectRadially(local, axis, focal, k1, k2) : projectThrough(distortion, local, axis, focal);
    residuals[axis] = (value + (axis == 0 ? cx - observation.pixel.x : cy - observation.pixel.y)) * weight;
    if (jacobians == nullptr) continue;
    const auto setRow = [&](int block, const auto& row) {
      if (jacobians[block] == nullptr) return;
      for (size_t i = 0; i < row.size(); ++i) jacobians[block][axis * row.size() + i] = row[i] * weight;
    };
    const Vec3d byRotationVector = cross(local, byLocal);
    const Vec3d byRotation =
        (byRotationVector - cross(rotationStep, byRotationVector)) * (2 / (1 + dot(rotationStep, rotationStep)));
    const Vec3d byPoint = rotation.transposed() * byLocal;
    setRow(0, PoseBlock{byRotation.x, byRotation.y, byRotation.z, -byPoint.x, -byPoint.y, -byPoint.z});
    LensBlock byLens{value / zoom, 1.0 - axis, 1.0 * axis, byK1, byK2};
    for (size_t i = 0; i < byLens.size(); ++i) byLens[i] *= lensMasks[observation.lens][i];
    setRow(1, byLens);
    setRow(2, PointBlock{byPoint.x, byPoint.y, byPoint.z});
  }
}

double BundleAdjustmentProblem::costAt(const BundleParameters& at, double lossScale) const {
  std::vector<double> costs(at.points.size());
  gpu::detail::forEachRange(costs.size(), 256, [&](size_t begin, size_t end) {
    for (size_t point = begin; point < end; ++point) {
      for (const Reprojection& seen : observationsOf(point)) {
        const std::array blocks{at.poses[seen.photo].data(), at.lenses[seen.lens].data(), at.points[point].data()};
        std::array<double, 2> residuals{};
        evaluate(seen, blocks.data(), residuals.data(), nullptr);
        const double squaredError = square(residuals[0]) + square(residuals[1]);
        costs[point] += std::isfinite(squaredError) ? robustLoss(squaredError, lossScale)[0] : INFINITY;
      }
    }
  });
  const auto addPriors = [&](const auto& priors, const auto& blocks) {
    for (const auto& [index, mean, weight] : priors) {
      for (size_t i = 0; i < mean.size(); ++i) costs.push_back(square((blocks[index][i] - mean[i]) * weight[i]));
    }
  };
  addPriors(lensPriors, at.lenses);
  addPriors(posePriors, at.poses);
  addPriors(pointPriors, at.points);
  for (const DistanceResidual& each : distances)
    costs.push_back(square(each.linearise(at.points[each.first].data(), at.points[each.second].data()).residual));
  return std::accumulate(costs.begin(), costs.end(), 0.0) / 2;
}

// Ceres's own calls libm's log, whose last bit varies between machines.
std::array<double, 3> robustLoss(double squaredError, double scale) {
  const double scaleSquared = scale * scale;
  const double growth = 1 + squaredError / scaleSquared;
  return {scaleSquared * logarithm(growth), 1 / growth, -1 / (scaleSquared * growth * growth)};
}

}  // namespace resurface

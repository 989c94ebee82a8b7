#include "geometry/bundle/bundle_problem.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "geometry/bundle/motion_residual.h"
#include "gpu/launch/host_loop.h"

namespace resurface {

DistanceResidual::Linearised DistanceResidual::linearise(const double* firstPoint, const double* secondPoint) const {
  const Vec3d between{firstPoint[0] - secondPoint[0], firstPoint[1] - secondPoint[1], firstPoint[2] - secondPoint[2]};
  return {(norm(between) - distance) * weight, normalized(between) * weight};
}

void BundleAdjustmentProblem::startFrom(const SparseModel& model) {
  for (const Shot& shot : model.shots) {
    const auto [rotation, centre] = shot.pose.value_or(Pose{});
    parameters.poses.push_back({0, 0, 0, centre.x, centre.y, centre.z});
    startRotations.push_back(rotation);
  }
  for (const Lens& lens : model.lenses) {
    const Intrinsics& start = lens.intrinsics;
    parameters.lenses.push_back({1, start.cx, start.cy, start.distortion.k1, start.distortion.k2});
    startLenses.push_back(start);
  }
}

std::vector<bool> BundleAdjustmentProblem::usedPoses() const {
  std::vector<bool> isUsed(parameters.poses.size());
  for (const ReprojectionResidual& seen : observations) isUsed[seen.photo] = true;
  for (const MotionPrior& each : motions) isUsed.at(each.first) = isUsed.at(each.second) = true;
  return isUsed;
}

std::vector<uint32_t> BundleAdjustmentProblem::coupledPoints() const {
  std::set<uint32_t> points;
  for (const DistanceResidual& distance : distances) points.insert({distance.first, distance.second});
  return {points.begin(), points.end()};
}

void BundleAdjustmentProblem::evaluate(const ReprojectionResidual& observation, const double* const* blocks,
                                       double* residuals, double** jacobians) const {
  const LinearisedObservation linear({blocks[0], startRotations[observation.photo]},
                                     {startLenses[observation.lens], blocks[1], nullptr, lensMasks[observation.lens]},
                                     blocks[2], observation, 0);
  std::ranges::copy(linear.residuals, residuals);
  for (int axis = 0; axis < 2 && jacobians != nullptr; ++axis) {
    const auto setRow = [&](int block, const double* row, int size) {
      if (jacobians[block] != nullptr) std::copy_n(row, size, jacobians[block] + axis * size);
    };
    setRow(0, linear.byPose[axis].data(), 6);
    setRow(1, linear.byLens[0][axis].data(), 5);
    setRow(2, bitCast<PointBlock>(linear.byPoint[axis]).data(), 3);
  }
}

double BundleAdjustmentProblem::costAt(const BundleParameters& at, double lossScale) const {
  constexpr size_t kPointsPerSum = 256;
  const PreparedCameras cameras(*this, at);
  const double scaleSquared = square(lossScale);
  std::vector<double> costs((at.points.size() + kPointsPerSum - 1) / kPointsPerSum);
  gpu::forEachOnHost(costs.size(), 1, [&](size_t sum) {
    // The loss is a logarithm, so one of a product serves many observations.
    double logarithms = 0;
    double product = 1;
    for (size_t point = sum * kPointsPerSum; point < std::min((sum + 1) * kPointsPerSum, at.points.size()); ++point) {
      for (const ReprojectionResidual& seen : observationsOf(point)) {
        const Vec2d residual =
            cameras.lenses[seen.lens].residualAt(cameras.poses[seen.photo].toCamera(at.points[point].data()), seen);
        product *= 1 + dot(residual, residual) / scaleSquared;
        if (product < 1e100) continue;
        logarithms += std::isfinite(product) ? logarithm(product) : INFINITY;
        product = 1;
      }
    }
    costs[sum] = scaleSquared * (logarithms + logarithm(product));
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
  for (const MotionPrior& each : motions)
    costs.push_back(
        LinearisedMotion(each, cameras.poses.at(each.first), cameras.poses.at(each.second), lossScale).cost);
  return std::accumulate(costs.begin(), costs.end(), 0.0) / 2;
}

}  // namespace resurface

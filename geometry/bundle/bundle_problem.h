// A bundle adjustment as its solver sees it: parameter blocks, and residual blocks over them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "geometry/bundle/bundle_adjustment.h"

namespace resurface {

// A rotation from the starting one, as the vector part of a quaternion with w = 1, and the centre.
// That needs no trigonometry, whose last bit would depend on the machine.
using PoseBlock = std::array<double, 6>;
// A factor on both focal lengths, cx, cy, k1, k2. A block of further terms holds a factor on fy, k3, p1, p2 and 0.
using LensBlock = std::array<double, 5>;
using PointBlock = std::array<double, 3>;

struct BundleParameters {
  std::vector<PoseBlock> poses;
  std::vector<LensBlock> lenses;
  std::vector<PointBlock> points;
};

// Two residuals, in units of the uncertainty, over a pose, a lens and a point.
struct ReprojectionResidual {
  uint32_t photo;
  uint32_t lens;
  Vec2f pixel;
  float uncertainty;
};

// A Gaussian prior on each value of one parameter block.
template <class Block>
struct PriorResidual {
  uint32_t index;
  Block mean;
  Block weight;  // one over the standard deviation; 0 for no prior

  template <class T>
  bool operator()(const T* block, T* residuals) const {
    for (size_t i = 0; i < mean.size(); ++i) residuals[i] = (block[i] - mean[i]) * weight[i];
    return true;
  }
};

// One residual over two points.
struct DistanceResidual {
  uint32_t first, second;
  double distance;
  double weight;

  struct Linearised {
    double residual;
    Vec3d byFirst;  // the Jacobian; that of the second point is its negative
  };
  [[nodiscard]] Linearised linearise(const double* firstPoint, const double* secondPoint) const;
};

struct BundleAdjustmentProblem {
  BundleParameters parameters;
  std::vector<Mat3d> startRotations;
  std::vector<Intrinsics> startLenses;
  std::vector<LensBlock> lensMasks;  // 1 for a variable, 0 for a constant
  std::vector<bool> heldPoses;       // empty if none is; the lens of a held pose must be constant

  std::vector<ReprojectionResidual> observations;  // by point
  std::vector<size_t> firstObservations{0};        // per point, and one more
  std::vector<PriorResidual<LensBlock>> lensPriors;
  std::vector<PriorResidual<PoseBlock>> posePriors;
  std::vector<PriorResidual<PointBlock>> pointPriors;
  std::vector<DistanceResidual> distances;
  std::vector<MotionPrior> motions;
  std::vector<RigLink> rig;  // between poses that are used, and not held

  [[nodiscard]] std::span<const ReprojectionResidual> observationsOf(size_t point) const {
    return std::span(observations)
        .subspan(firstObservations[point], firstObservations[point + 1] - firstObservations[point]);
  }

  // Whether the lenses' blocks are followed by one of further terms for each. The lenses must then be ordinary.
  [[nodiscard]] bool hasFurtherTerms() const { return parameters.lenses.size() > startLenses.size(); }

  // Adds the model's poses and lenses, without the lenses' masks.
  void startFrom(const SparseModel& model);

  // Per pose, whether an observation or a motion involves it.
  [[nodiscard]] std::vector<bool> usedPoses() const;

  // Ascending. A distance couples these to each other, so the Schur complement cannot eliminate them one by one.
  [[nodiscard]] std::vector<uint32_t> coupledPoints() const;

  // `blocks` are a pose, a lens and a point. Each of the two residuals has a row in each Jacobian that is not null.
  void evaluate(const ReprojectionResidual& observation, const double* const* blocks, double* residuals,
                double** jacobians) const;

  // Half the sum of all squared residuals, the observations' after the loss. Infinite if one is not finite.
  [[nodiscard]] double costAt(const BundleParameters& at, double lossScale) const;
};

// Levenberg-Marquardt, with exact steps or with conjugate gradients.
BundleSummary minimise(BundleAdjustmentProblem& problem, const BundleSolverOptions& options);

}  // namespace resurface

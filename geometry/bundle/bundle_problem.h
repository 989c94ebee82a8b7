// A bundle adjustment as its solvers see it.
#pragma once

#include <array>
#include <vector>

#include "geometry/bundle/bundle_adjustment.h"

namespace resurface {

// A turn from the starting rotation, as the vector part of a quaternion with w = 1, and the centre.
// That needs no trigonometry, whose last bit would depend on the machine.
using PoseBlock = std::array<double, 6>;
// A factor on both focal lengths, cx, cy, k1, k2.
using LensBlock = std::array<double, 5>;

using PointBlock = std::array<double, 3>;

// Pulls each value of a pose or lens block towards a usual one.
template <class Block>
struct Prior {
  uint32_t index;
  Block usual;
  Block stiffness;

  template <class T>
  bool operator()(const T* block, T* residuals) const {
    for (size_t i = 0; i < usual.size(); ++i) residuals[i] = (block[i] - usual[i]) * stiffness[i];
    return true;
  }
};

struct Reprojection {
  uint32_t photo;
  uint32_t lens;
  Vec2f pixel;
  float uncertainty;
};

struct BundleUnknowns {
  std::vector<PoseBlock> poses;
  std::vector<LensBlock> lenses;
  std::vector<PointBlock> points;
};

struct BundleProblem {
  BundleUnknowns unknowns;
  std::vector<Mat3d> startRotations;
  std::vector<Vec2d> startFocals;
  std::vector<LensBlock> freedoms;  // 1 for what may change, else 0
  std::vector<Reprojection> terms;
  std::vector<size_t> firstTerms{0};  // per point, and one more
  std::vector<Prior<LensBlock>> lensPriors;
  std::vector<Prior<PoseBlock>> posePriors;

  // `blocks` are a pose, a lens and a point. Each of the two residuals has a row in each Jacobian that is not null.
  void evaluate(const Reprojection& term, const double* const* blocks, double* residuals, double** jacobians) const;
};

// Cauchy's loss of a squared error, and its first two derivatives.
std::array<double, 3> robustLoss(double squaredError, double scale);

// The share of the cost that a step must gain for another to follow. Unbending a model towards its places follows a
// long, curved valley, where a step may gain little.
inline double leastGainOf(const BundleOptions& options) { return options.places.empty() ? 1e-3 : 1e-4; }

// Exact steps, on one thread so that the sums keep their order. If Ceres fails, the other solver takes over.
void solveWithCeres(BundleProblem& problem, const BundleOptions& options);

// Steps by conjugate gradients, on all threads, each of which sums whole rows.
void solveIteratively(BundleProblem& problem, const BundleOptions& options);

}  // namespace resurface

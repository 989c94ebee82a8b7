// Bundle adjustment as release fd99df0 offered it. New programs use bundleAdjust.
#pragma once

#include "geometry/bundle/bundle_problem.h"

namespace resurface {

struct BundleOptions {
  int observationsPerPhoto = 200;
  int iterations = 15;
  double lossScale = 1;
  bool refinePrincipalPoint = false;
  // Measured camera centres. With them, the focal length and the principal point are held.
  std::span<const std::optional<Vec3d>> places{};
  Vec3d placeError{1, 1, 1};
  // If above 0, the lenses are held, and these are the sigmas of a StartPosePrior.
  double turnError = 0;
  double shiftError = 0;
  size_t mostPhotosForCeres = 60;
};

void adjustBundle(SparseModel& model, const BundleOptions& options);

template <class Block>
struct Prior {
  uint32_t index;
  Block usual;
  Block stiffness;

  template <class T>
  bool operator()(const T* block, T* residuals) const {
    return PriorResidual<Block>{index, usual, stiffness}(block, residuals);
  }
};

using BundleUnknowns = BundleParameters;

struct BundleProblem {
  BundleUnknowns unknowns;
  std::vector<Mat3d> startRotations;
  std::vector<Vec2d> startFocals;
  std::vector<LensBlock> freedoms;
  std::vector<Reprojection> terms;
  std::vector<size_t> firstTerms{0};
  std::vector<Prior<LensBlock>> lensPriors;
  std::vector<Prior<PoseBlock>> posePriors;

  void evaluate(const Reprojection& term, const double* const* blocks, double* residuals, double** jacobians) const;
};

inline double leastGainOf(const BundleOptions& options) { return options.places.empty() ? 1e-3 : 1e-4; }

void solveWithCeres(BundleProblem& problem, const BundleOptions& options);
void solveIteratively(BundleProblem& problem, const BundleOptions& options);

}  // namespace resurface

// A thinned bundle adjustment, linearised at an adjusted model. The inverse of its normal matrix is the covariance of
// the poses and the lenses.
#pragma once

#include "geometry/bundle/block_jacobian.h"
#include "geometry/bundle/bundle_problem.h"

namespace resurface {

// Standard deviations, as far as errors are random. Systematic ones, as of a rolling shutter, come on top.
struct CameraPrecision {
  struct OfLens {
    // The first four are in pixels. What was held has 0.
    double fx = 0, fy = 0, cx = 0, cy = 0, k1 = 0, k2 = 0, k3 = 0, p1 = 0, p2 = 0;
  };

  std::vector<OfLens> lenses;
  // Of a sample of the photos, in the thinned problem: the rotation against the best held photo, in radians.
  std::vector<std::pair<uint32_t, double>> rotations;
};

class LinearisedModel {
 public:
  // The model must have points.
  explicit LinearisedModel(const SparseModel& model);

  [[nodiscard]] const BlockJacobian& jacobian() const { return jacobian_; }
  // Each costs a pass over the factorised Jacobian, so these are the lenses and a sample of the poses.
  [[nodiscard]] std::vector<uint32_t> wantedBlocks() const;
  // From the diagonal of the covariance, by block.
  [[nodiscard]] CameraPrecision precisionFrom(const std::vector<std::vector<double>>& variances) const;

 private:
  // Its arrays are for the lens's block, and for that of its further terms.
  struct LensState {
    Intrinsics intrinsics;
    std::array<LensBlock, 2> masks{};
    std::array<uint32_t, 2> blocks{};  // 0 for none
    double observations = 0, thinnedObservations = 0;
  };

  void addPrior(size_t block, std::span<const double> sigmas);
  void addLenses(const SparseModel& thin);
  void addObservations(const SparseModel& thin);
  void addGauge(const SparseModel& thin);

  BlockJacobian jacobian_;  // a photo's index is its pose's block
  std::vector<uint32_t> sampledPhotos_;
  std::vector<LensState> lenses_;
};

}  // namespace resurface

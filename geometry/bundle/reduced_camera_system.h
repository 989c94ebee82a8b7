// The normal equations of bundle adjustment, with the points eliminated by the Schur complement. Each thread sums whole
// rows, so no thread count changes the result.
#pragma once

#include <map>
#include <memory>

#include "geometry/bundle/block_system.h"
#include "geometry/bundle/reprojection.h"
#include "geometry/bundle/rig_system.h"

namespace resurface {

// The rows are the lenses and the poses that can move, and the points that distances couple, padded to six.
class ReducedCameraSystem {
 public:
  // The problem must outlive this. Its parameters may change between steps.
  ReducedCameraSystem(const BundleAdjustmentProblem& problem, double lossScale);

  // The parameters after one damped Gauss-Newton step. Nothing if its equations cannot be solved.
  // An automatic `solver` becomes the factorisation once that proves the quicker.
  std::optional<BundleParameters> step(double damping, BundleSolver& solver);

  // One Gauss-Newton step for each point alone, under the cameras of `at`. Points with priors stay.
  void refinePoints(BundleParameters& at) const;

 private:
  // Joins a point to the row of a lens or a pose that sees it.
  struct Link {
    uint32_t row, point;
  };
  // With the point's damped Hessian factored as L L^T, its gradient and its couplings are stored times L^-1.
  struct PointEquations {
    Mat3d matrix;  // L^-1; for a coupled point, which keeps the others as they are, the Hessian
    Vec3d gradient;
  };
  using Coupling = std::array<Six, 3>;  // a link's block of the Hessian
  // What one photo's observations add to its lens's rows.
  struct LensShare {
    uint32_t lens = 0;
    std::array<SixBySix, 3> hessians{};  // the lower triangle of the two rows
    std::array<Six, 2> gradients{};
  };

  [[nodiscard]] std::optional<uint32_t> rowOfPoint(uint32_t point) const;
  [[nodiscard]] uint32_t rowOfLens(uint32_t lens, size_t part) const { return rowsOfLenses_[part * lensCount_ + lens]; }
  [[nodiscard]] size_t partsOf(uint32_t lens) const { return rowsOfLenses_[lens] == kNoRow ? 0 : partsOfLens_; }
  uint32_t numberLensRows();
  uint32_t numberPoseRows();
  std::vector<std::vector<uint32_t>> linkAll();
  void eliminate(const PreparedCameras& cameras, uint32_t point, double damping);
  LensShare addObservations(const PreparedCameras& cameras, uint32_t photo);
  void subtractPoints(uint32_t row);
  void addToDiagonal(uint32_t row, const SixBySix& hessian, const Six& gradient);
  template <class Values>
  void addPriors(const std::vector<PriorResidual<Values>>& priors, const std::vector<Values>& blocks,
                 const std::vector<uint32_t>& rows);
  void addCoupledPoints();
  void addMotions(const PreparedCameras& cameras);
  static std::optional<std::vector<BlockSystem::Part>> solve(BlockSystem& system, BundleSolver& solver);
  [[nodiscard]] BundleParameters movedBy(const std::vector<BlockSystem::Part>& changes) const;

  const BundleAdjustmentProblem& problem_;
  double lossScale_;
  double perLossScaleSquared_;
  uint32_t lensCount_;
  size_t partsOfLens_;  // 2 with further terms
  static constexpr uint32_t kNoRow = UINT32_MAX;
  std::vector<uint32_t> rowsOfLenses_, rowsOfPoses_;  // per parameter block
  std::vector<uint32_t> movingPhotos_;                // in the order of their rows
  uint32_t lensRows_;
  uint32_t cameraRows_;
  std::vector<uint32_t> coupled_;
  std::multimap<uint32_t, PriorResidual<PointBlock>> pointPriors_;
  std::vector<Link> links_;  // by point, and then by row
  std::vector<uint32_t> firstLinks_{0};
  std::vector<std::vector<uint32_t>> linksOfRows_;
  std::vector<std::vector<std::pair<uint32_t, const ReprojectionResidual*>>>
      observationsOfPhotos_;  // each with its point
  std::vector<PointEquations> points_;
  BlockSystem system_;
  std::optional<RigSystem> rig_;
  std::vector<Six> diagonals_;             // of the Hessian before the elimination, which scale the damping
  std::unique_ptr<Coupling[]> couplings_;  // per link; a vector would clear them all on one thread
};

}  // namespace resurface

// Bundle adjustment of a rig. The equations are first set up as if each photo moved alone. A linked photo's step is a
// linear function P of the steps of its reference and its mount, so S x = b becomes P^T S P y = P^T b.
#pragma once

#include "geometry/bundle/block_system.h"
#include "geometry/bundle/reprojection.h"

namespace resurface {

// Moves each linked photo onto the mean mount of its camera. After a step, that removes an error of second order.
void makeRigid(const BundleAdjustmentProblem& problem, BundleParameters& at);

class RigSystem {
 public:
  // Both photos of each of the problem's links must have a row in `alone`.
  RigSystem(const BundleAdjustmentProblem& problem, const std::vector<uint32_t>& rowsOfPoses, const BlockSystem& alone);

  // The equations in y.
  BlockSystem& reduce(BlockSystem& alone, const PreparedCameras& cameras);
  // From y to x.
  [[nodiscard]] std::vector<BlockSystem::Part> expand(const std::vector<BlockSystem::Part>& steps) const;

 private:
  // A block of P.
  struct Term {
    uint32_t row;
    BlockSystem::Block factor = BlockSystem::Block::Identity();
  };

  [[nodiscard]] std::vector<std::vector<Term>> termsFor(size_t rows) const;
  [[nodiscard]] std::vector<std::vector<uint32_t>> columnsFor(const BlockSystem& alone) const;

  const std::vector<RigLink>& links_;
  const std::vector<uint32_t>& rowsOfPoses_;
  std::vector<std::vector<Term>> terms_;  // per row of x: its own row of y, or its reference's and its mount's
  BlockSystem system_;
};

}  // namespace resurface

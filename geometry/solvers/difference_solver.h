#pragma once

#include <memory>

#include "geometry/solvers/linear_solvers.h"

namespace resurface {

// solveDifferences for one graph under changing weights, as in IRLS. The order of elimination is found once.
class DifferenceSolver {
 public:
  explicit DifferenceSolver(size_t nodeCount);
  ~DifferenceSolver();

  // Each call's differences must join the same nodes.
  std::vector<Vec3d> solve(std::span<const Difference> differences);

 private:
  struct Factorisation;

  int size_;
  std::unique_ptr<Factorisation> factorisation_;
};

}  // namespace resurface

// Robust averaging on a graph: finds the nodes' values x from measurements d = x[to] - x[from], some of them outliers.
#pragma once

#include "geometry/solvers/linear_solvers.h"

namespace resurface {

struct NoisyDifference {
  Difference difference;
  double tolerance;  // the robust loss's scale: the residual beyond which it is likely an outlier
};

// Iteratively reweighted least squares (IRLS): first with the L1 loss, which is convex, then with the Cauchy loss,
// which rejects outliers but needs a good start. The gauge is fixed as in solveDifferences.
std::vector<Vec3d> averageDifferences(size_t nodeCount, std::span<const NoisyDifference> edges);

}  // namespace resurface

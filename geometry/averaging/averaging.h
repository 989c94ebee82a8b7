// Values at the nodes of a graph from differences along its edges, some of them wrong.
#pragma once

#include "geometry/solvers/linear_solvers.h"

namespace resurface {

struct NoisyDifference {
  Difference difference;
  double tolerance;  // the error beyond which it is likely wrong
};

// Reweighted least squares: towards least absolute errors first, which has one minimum, then with a Cauchy loss.
std::vector<Vec3d> averageDifferences(size_t nodeCount, std::span<const NoisyDifference> edges);

}  // namespace resurface

#include "geometry/averaging/averaging.h"

#include "geometry/solvers/difference_solver.h"

namespace resurface {

std::vector<Vec3d> averageDifferences(size_t nodeCount, std::span<const NoisyDifference> edges) {
  // Each iteration costs a sparse factorisation. With too few L1 ones, the Cauchy loss may settle on outliers.
  constexpr int kL1Iterations = 12;
  constexpr int kCauchyIterations = 8;
  // In tolerances. It keeps the L1 weight finite at a residual of 0; a larger one tends to plain least squares.
  constexpr double kL1Smoothing = 0.1;
  DifferenceSolver solver(nodeCount);
  std::vector<Vec3d> values;
  std::vector<Difference> weighted(edges.size());
  for (int iteration = 0; iteration <= kL1Iterations + kCauchyIterations; ++iteration) {
    for (size_t i = 0; i < edges.size(); ++i) {
      const auto& [edge, tolerance] = edges[i];
      weighted[i] = edge;
      weighted[i].weight /= square(tolerance);
      if (iteration == 0) continue;
      const double residual = norm(values[edge.to] - values[edge.from] - edge.change) / tolerance;
      weighted[i].weight /= iteration <= kL1Iterations ? residual + kL1Smoothing : 1 + square(residual);
    }
    values = solver.solve(weighted);
  }
  return values;
}

}  // namespace resurface

#include "geometry/averaging/averaging.h"

namespace resurface {

std::vector<Vec3d> averageDifferences(size_t nodeCount, std::span<const NoisyDifference> edges) {
  constexpr int kAbsoluteRounds = 12;
  constexpr int kCauchyRounds = 8;
  std::vector<Vec3d> values;
  std::vector<Difference> weighted(edges.size());
  for (int round = 0; round <= kAbsoluteRounds + kCauchyRounds; ++round) {
    for (size_t i = 0; i < edges.size(); ++i) {
      const auto& [edge, tolerance] = edges[i];
      weighted[i] = edge;
      weighted[i].weight /= square(tolerance);
      if (round == 0) continue;
      const double error = norm(values[edge.to] - values[edge.from] - edge.change) / tolerance;
      weighted[i].weight /= round <= kAbsoluteRounds ? error + 0.1 : 1 + square(error);
    }
    values = solveDifferences(nodeCount, weighted);
  }
  return values;
}

}  // namespace resurface

#include "geometry/averaging/rotation_averaging.h"

#include <algorithm>
#include <map>

#include "geometry/camera/rotation.h"
#include "geometry/disjoint_sets.h"
#include "geometry/solvers/linear_solvers.h"

namespace resurface {
namespace {

// The most by which a triangle may fail to close. It sums the errors of three edges, so it exceeds kEdgeTolerance.
constexpr double kLoopTolerance = radians(4);
// The final scale of the robust loss. Higher lets wrong edges pull; lower treats noisy edges as outliers.
constexpr double kEdgeTolerance = radians(2);

using Rotations = std::vector<std::optional<Mat3d>>;
// For each photo, the rotation from it to each neighbour.
using Neighbours = std::vector<std::map<uint32_t, Mat3d>>;

Neighbours neighboursOf(size_t photoCount, std::span<const RelativeRotation> edges) {
  Neighbours neighbours(photoCount);
  for (const RelativeRotation& edge : edges) {
    neighbours[edge.first][edge.second] = edge.rotation;
    neighbours[edge.second][edge.first] = edge.rotation.transposed();
  }
  return neighbours;
}

// Scales each weight by the share of the edge's triangles that close.
std::vector<RelativeRotation> weighByLoopConsistency(size_t photoCount, std::span<const RelativeRotation> edges) {
  const Neighbours neighbours = neighboursOf(photoCount, edges);
  std::vector<RelativeRotation> weighed(edges.begin(), edges.end());
  for (RelativeRotation& edge : weighed) {
    double loops = 0;
    double closed = 0;
    for (const auto& [third, toThird] : neighbours[edge.first]) {
      const auto onwards = neighbours[third].find(edge.second);
      if (onwards == neighbours[third].end()) continue;
      ++loops;
      if (angleBetween(onwards->second * toThird, edge.rotation) < kLoopTolerance) ++closed;
    }
    // An edge in no triangle keeps a quarter: less than a confirmed edge, and more than a contradicted one.
    edge.weight *= (closed + 0.25) / (loops + 1);
  }
  return weighed;
}

std::vector<RelativeRotation> weighBySequence(std::span<const RelativeRotation> edges) {
  std::vector<RelativeRotation> weighed(edges.begin(), edges.end());
  for (RelativeRotation& edge : weighed) edge.weight *= edge.second == edge.first + 1 ? 4 : 1;
  return weighed;
}

Rotations chainAlongMaximumSpanningTree(size_t photoCount, std::vector<RelativeRotation> edges) {
  std::ranges::stable_sort(edges, std::greater{}, &RelativeRotation::weight);
  DisjointSets groups(photoCount);
  std::vector<RelativeRotation> tree;
  for (const RelativeRotation& edge : edges) {
    if (groups.join(edge.first, edge.second)) tree.push_back(edge);
  }
  const Neighbours neighbours = neighboursOf(photoCount, tree);
  Rotations rotations(photoCount);
  std::vector<uint32_t> reached{groups.largest()};
  rotations[reached[0]] = Mat3d::identity();
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const auto& [next, step] : neighbours[reached[i]]) {
      if (rotations[next]) continue;
      rotations[next] = step * *rotations[reached[i]];
      reached.push_back(next);
    }
  }
  return rotations;
}

}  // namespace

Rotations averageRotations(size_t photoCount, std::span<const RelativeRotation> edges, TrustIn trust) {
  const std::vector<RelativeRotation> weighed =
      trust == TrustIn::Loops ? weighByLoopConsistency(photoCount, edges) : weighBySequence(edges);
  Rotations rotations = chainAlongMaximumSpanningTree(photoCount, weighed);
  // IRLS with the Geman-McClure loss. Its scale starts wide, so that a long loop can close, and narrows to reject wrong
  // edges.
  for (const double widening : {8, 8, 8, 4, 4, 4, 2, 2, 2, 1, 1, 1, 1, 1}) {
    std::vector<Difference> residuals;
    for (const auto& [first, second, rotation, weight] : weighed) {
      if (!rotations[first]) continue;
      const Vec3d residual = toRotationVector(rotations[second]->transposed() * rotation * *rotations[first]);
      residuals.push_back(
          {first, second, residual, weight / square(1 + square(norm(residual) / (widening * kEdgeTolerance)))});
    }
    const std::vector<Vec3d> updates = solveDifferences(photoCount, residuals);
    for (size_t photo = 0; photo < photoCount; ++photo) {
      if (rotations[photo]) rotations[photo] = *rotations[photo] * fromRotationVector(updates[photo]);
    }
  }
  return rotations;
}

}  // namespace resurface

// The pairs of photos as weighted links. A repeated pattern matches too, but seldom as well as a photo's true neighbour
// does, so the maximum spanning tree holds the links that are safest to follow.
#pragma once

#include <span>

#include "geometry/model/view_graph.h"

namespace resurface {

// An edge of a tree, directed away from its root.
struct Link {
  uint32_t parent, child;
  const ViewPair* pair;
};

// A pair is as strong as its matches are widely spread and confirmed by third photos. Those of a repeated pattern can
// be many, but they crowd on the pattern and close few triangles.
class RankedPairs {
 public:
  // `model` gives the photos' sizes. The graph must outlive this.
  RankedPairs(const SparseModel& model, const ViewGraph& graph);

  [[nodiscard]] const std::vector<const ViewPair*>& strongestFirst() const { return sorted_; }
  // Grows as the matches do.
  [[nodiscard]] double strengthOf(const ViewPair* pair) const {
    return square(sides_[pair - first_][0] + sides_[pair - first_][1]);
  }

 private:
  const ViewPair* first_;
  std::vector<std::array<double, 2>> sides_;  // per pair, the root of the strength in each photo
  std::vector<const ViewPair*> sorted_;
};

// The maximum spanning tree of the photos that `pairs` join to `roots`, which count as one photo. `pairs` come
// strongest first. Returns each photo's links to its children.
std::vector<std::vector<Link>> spanningTree(size_t photoCount, std::span<const ViewPair* const> pairs,
                                            std::span<const uint32_t> roots);

}  // namespace resurface

#include "matching/sfm/link_graph.h"

#include <map>

#include "geometry/disjoint_sets.h"
#include "gpu/launch/tasks.h"

namespace resurface {

namespace {

// One photo's matches with another.
struct Partner {
  static constexpr uint32_t kUnmatched = ~0U;

  const ViewPair* pair;
  std::vector<uint32_t> ownFeatures;  // per feature of the other photo
  std::vector<uint16_t> triangles;    // per own feature
};

std::map<uint32_t, Partner> partnersOf(uint32_t photo, const ViewGraph& graph,
                                       const std::vector<std::vector<const ViewPair*>>& pairsOfPhotos) {
  std::map<uint32_t, Partner> partners;
  for (const ViewPair* pair : pairsOfPhotos[photo]) {
    const uint32_t other = pair->first + pair->second - photo;
    Partner& partner = partners[other] = {pair, std::vector(graph.features[other].size(), Partner::kUnmatched),
                                          std::vector<uint16_t>(graph.features[photo].size())};
    for (auto [own, theirs] : pair->matches) {
      if (pair->first != photo) std::swap(own, theirs);
      partner.ownFeatures[theirs] = own;
    }
  }
  for (auto& [other, first] : partners) {
    for (const ViewPair* opposite : pairsOfPhotos[other]) {
      const auto second = partners.find(opposite->second);
      if (opposite->first != other || second == partners.end()) continue;
      for (const Match& match : opposite->matches) {
        const uint32_t own = first.ownFeatures[match.first];
        if (own == Partner::kUnmatched || own != second->second.ownFeatures[match.second]) continue;
        ++first.triangles[own];
        ++second->second.triangles[own];
      }
    }
  }
  return partners;
}

// The square root per cell of a grid keeps a burst of matches in one place from outweighing the rest.
double strengthIn(uint32_t photo, const Partner& partner, const SparseModel& model, const ViewGraph& graph) {
  constexpr int kSide = 16;
  constexpr double kUnconfirmed = 0.1;  // a match's own worth, in triangles
  std::array<double, size_t{kSide} * kSide> cells{};
  const auto cellOf = [side = model.intrinsicsOf(photo).longerSide()](float coordinate) {
    return clampTo(static_cast<int>(coordinate * kSide / side), 0, kSide - 1);
  };
  for (const Match& match : partner.pair->matches) {
    const uint32_t own = partner.pair->first == photo ? match.first : match.second;
    const Vec2f pixel = graph.features[photo][own].pixel;
    cells[cellOf(pixel.y) * kSide + cellOf(pixel.x)] += partner.triangles[own] + kUnconfirmed;
  }
  double strength = 0;
  for (const double cell : cells) strength += std::sqrt(cell);
  return strength;
}

}  // namespace

RankedPairs::RankedPairs(const SparseModel& model, const ViewGraph& graph)
    : first_(graph.pairs.data()), sides_(graph.pairs.size()) {
  std::vector<std::vector<const ViewPair*>> pairsOfPhotos(model.shots.size());
  for (const ViewPair& pair : graph.pairs) {
    sorted_.push_back(&pair);
    for (const uint32_t photo : {pair.first, pair.second}) pairsOfPhotos[photo].push_back(&pair);
  }
  gpu::forEachTask(pairsOfPhotos.size(), [&](size_t photo) {
    for (const auto& [other, partner] : partnersOf(photo, graph, pairsOfPhotos))
      sides_[partner.pair - first_][other > photo ? 0 : 1] = strengthIn(photo, partner, model, graph);
  });
  std::ranges::stable_sort(sorted_, std::greater{}, [&](const ViewPair* pair) { return strengthOf(pair); });
}

std::vector<std::vector<Link>> spanningTree(size_t photoCount, std::span<const ViewPair* const> pairs,
                                            std::span<const uint32_t> roots) {
  DisjointSets sets(photoCount);
  for (const uint32_t root : roots) sets.join(roots[0], root);
  std::vector<std::vector<Link>> links(photoCount);
  for (const ViewPair* pair : pairs) {
    if (!sets.join(pair->first, pair->second)) continue;
    links[pair->first].push_back({pair->first, pair->second, pair});
    links[pair->second].push_back({pair->second, pair->first, pair});
  }
  std::vector<std::vector<Link>> tree(photoCount);
  std::vector<uint32_t> reached(roots.begin(), roots.end());
  for (size_t i = 0; i < reached.size(); ++i) {
    const uint32_t parent = reached[i];
    for (const Link& link : tree[parent] = std::move(links[parent])) {
      std::erase_if(links[link.child], [&](const Link& back) { return back.child == parent; });
      reached.push_back(link.child);
    }
  }
  return tree;
}

}  // namespace resurface

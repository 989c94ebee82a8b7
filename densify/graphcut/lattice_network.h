// A lattice as the Boykov-Kolmogorov search trees see it. Arcs are implicit and nodes lie tile by tile, so the work
// stays in cache.
#pragma once

#include <algorithm>
#include <array>

#include "densify/graphcut/max_flow.h"
#include "densify/graphcut/search_trees.h"

namespace resurface {

template <int N>
struct LatticeNetwork {
  using View = kernels::LatticeView<N>;
  using Node = TreeNode<int32_t, uint8_t>;
  static constexpr uint32_t kNodes = View::kTileNodes;

  struct Record {
    Node node;
    std::array<int32_t, N> residuals;
  };
  // Per slot: what to add to a node's number, besides the step within a tile, to reach the tile there.
  using Jumps = std::array<uint32_t, 27>;
  // Per node of a tile: the slot that each arc leads to.
  using Slots = std::array<std::array<uint8_t, N>, kNodes>;

  Record* records;
  const Jumps* jumps;
  const Slots* slots;

  [[nodiscard]] Node& node(uint32_t i) const { return records[i].node; }
  [[nodiscard]] int32_t& residual(uint32_t i, uint32_t arc) const { return records[i].residuals[arc]; }
  static uint32_t oppositeOf(uint32_t /*i*/, uint32_t arc) { return View::oppositeOf(static_cast<int>(arc)); }

  template <class Visit>
  RS_SHARED void forEachArc(uint32_t i, const Visit& visit) const {
    const Jumps& jump = jumps[i / kNodes];
    const std::array<uint8_t, N>& slot = (*slots)[i % kNodes];
#pragma GCC unroll 26
    for (int arc = 0; arc < N; ++arc) {
      if (visit(arc, i + View::strideOf(View::stepOf(arc)) + jump[slot[arc]])) return;
    }
  }
};

// Moves tiles between a network's records and the planes of capacities and flows. It goes a direction at a time: in
// many grids the planes lie a power of two apart, and would evict one another.
template <int N>
class TileCopier {
 public:
  using Network = LatticeNetwork<N>;
  using View = kernels::LatticeView<N>;
  static constexpr uint32_t kNodes = Network::kNodes;
  using Values = std::array<int32_t, kNodes>;

  TileCopier(const View& lattice, const Network& network, const Capacities& capacities, Flows& flows)
      : lattice_(lattice), network_(network), capacities_(capacities), flows_(flows.data()) {}

  // Returns the tree in which all the tile's nodes start as roots, or None if they differ.
  [[nodiscard]] Tree wholeTreeOf(uint32_t tile) const {
    const auto [minimum, maximum] = std::ranges::minmax(excessesOf(tile, [](int, const Values&) {}));
    return minimum > 0 ? Tree::Source : (maximum < 0 ? Tree::Sink : Tree::None);
  }

  void load(uint32_t tile) const {
    typename Network::Record* records = network_.records + tile * kNodes;
    const Values excesses = excessesOf(tile, [&](int direction, const Values& inflows) {
      const int32_t* arcs = capacities_.arcs.data() + lattice_.arcAt(tile * kNodes, direction);
      for (uint32_t local = 0; local < kNodes; ++local)
        records[local].residuals[direction] = arcs[local] + inflows[local];
    });
    for (uint32_t local = 0; local < kNodes; ++local) records[local].node = Network::Node::withExcess(excesses[local]);
  }

  void store(uint32_t tile, uint8_t* sinkSide) const {
    const typename Network::Record* records = network_.records + tile * kNodes;
    for (int direction = 0; direction < View::kForward; ++direction) {
      const int32_t* arcs = capacities_.arcs.data() + lattice_.arcAt(tile * kNodes, direction);
      int32_t* plane = flows_ + lattice_.arcAt(tile * kNodes, direction);
      for (uint32_t local = 0; local < kNodes; ++local)
        plane[local] = arcs[local] - records[local].residuals[direction];
    }
    for (uint32_t local = 0; local < kNodes; ++local) sinkSide[local] = records[local].node.tree == Tree::Sink ? 1 : 0;
  }

 private:
  // Returns the excesses of a tile's nodes. It also calls use(direction, inflows) with the flows that come in against
  // each direction.
  template <class Use>
  [[nodiscard]] Values excessesOf(uint32_t tile, const Use& use) const {
    const int32_t* around = lattice_.around + size_t{tile} * 27;
    Values excesses;
    Values inflows;
    std::copy_n(capacities_.terminals.data() + tile * kNodes, kNodes, excesses.begin());
    bool isAtBoundary = false;
    for (int direction = 0; direction < N; ++direction) {
      isAtBoundary |= around[View::slotOf(View::stepOf(direction) * int{View::kSide})] == kernels::kNoTile;
    }
    for (int direction = 0; direction < N; ++direction) {
      const int32_t* plane = flows_ + lattice_.arcAt(0, direction % View::kForward);
      if (direction < View::kForward) {
        std::transform(plane + tile * kNodes, plane + (tile + 1) * kNodes, inflows.begin(), std::negate{});
        for (uint32_t local = 0; isAtBoundary && local < kNodes; ++local) {
          if (around[(*network_.slots)[local][direction]] == kernels::kNoTile) inflows[local] = 0;
        }
      } else {
        shift(plane, around, View::stepOf(direction), inflows);
      }
      for (uint32_t local = 0; local < kNodes; ++local) excesses[local] += inflows[local];
      use(direction, inflows);
    }
    return excesses;
  }

  // For each node of a tile, what `plane` holds for the node one step on; 0 where there is none.
  static void shift(const int32_t* plane, const int32_t* around, const Vec3i& step, Values& shifted) {
    constexpr int kSide = View::kSide;
    for (uint32_t row = 0; row < kNodes; row += kSide) {
      const Vec3i start = View::positionInTile(row) + Vec3i{0, step.y, step.z};
      const uint32_t first = View::nodeNear(around, start);
      int32_t* target = &shifted[row];
      if (first == kernels::kNoNode) {
        std::fill_n(target, kSide, 0);
      } else if (step.x == 0) {
        std::copy_n(plane + first, kSide, target);
      } else {
        std::copy_n(plane + first + (step.x > 0 ? 1 : 0), kSide - 1, target + (step.x > 0 ? 0 : 1));
      }
      if (step.x == 0) continue;
      const uint32_t end = View::nodeNear(around, start + Vec3i{step.x > 0 ? kSide : -1, 0, 0});
      target[step.x > 0 ? kSide - 1 : 0] = end == kernels::kNoNode ? 0 : plane[end];
    }
  }

  View lattice_;
  Network network_;
  const Capacities& capacities_;
  int32_t* flows_;
};

}  // namespace resurface

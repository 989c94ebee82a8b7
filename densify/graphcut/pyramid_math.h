// The kernels of pyramid cuts: they sum capacities onto a coarser grid, and spread its flows back onto the finer one.
#pragma once

#include <array>

#include "densify/graphcut/max_flow.h"

namespace resurface::kernels {

template <int N>
struct GridPair {
  using View = LatticeView<N>;
  static constexpr int kChildren = View::kFlat ? 4 : 8;

  View fine;
  View coarse;

  static RS_SHARED Vec3i parentOf(const Vec3i& position) { return {position.x >> 1, position.y >> 1, position.z >> 1}; }

  // Calls visit(fine node, its position) for each child. A spare node, which only fills up a tile, has none.
  template <class Visit>
  RS_SHARED void forEachChild(uint32_t node, const Visit& visit) const {
    const Vec3i first = coarse.placeOf(node) * 2;
    for (int child = 0; child < kChildren; ++child) {
      const Vec3i position = first + Vec3i{child & 1, child >> 1 & 1, child >> 2};
      if (fine.holds(position)) visit(fine.nodeAt(position), position);
    }
  }

  // The direction of the coarse arc that a fine arc is part of; N if it stays within a coarse node.
  static RS_SHARED int coarseDirection(const Vec3i& position, int direction) {
    const Vec3i step = parentOf(position + View::stepOf(direction)) - parentOf(position);
    const int slot = kMiddleSlot + step.x + 3 * step.y + 9 * step.z;
    if (slot == kMiddleSlot) return N;
    if (N == 4 || N == 6) return direction;
    return slot > kMiddleSlot ? slot - 14 : 12 - slot + View::kForward;
  }
};

template <int N>
struct SumArcs {
  GridPair<N> grids;
  const int32_t* values;
  bool perEdge;
  int32_t* sums;

  RS_SHARED void operator()(uint32_t node) const {
    std::array<int32_t, N + 1> totals{};
    grids.forEachChild(node, [&](uint32_t child, const Vec3i& position) {
      RS_UNROLL
      for (int direction = 0; direction < N; ++direction) {
        const Vec3i other = position + LatticeView<N>::stepOf(direction);
        if (!grids.fine.holds(other)) continue;
        const bool isStoredHere = !perEdge || direction < N / 2;
        const size_t index = isStoredHere ? grids.fine.arcAt(child, direction)
                                          : grids.fine.arcAt(grids.fine.nodeAt(other), direction - N / 2);
        int32_t& total = totals[grids.coarseDirection(position, direction)];
        total = lesser(total + clampTo(values[index], 0, +kMostCapacity), +kMostCapacity);
      }
    });
    for (int direction = 0; direction < (perEdge ? N / 2 : N); ++direction)
      sums[grids.coarse.arcAt(node, direction)] = totals[direction];
  }
};

template <int N>
struct SumTerminals {
  GridPair<N> grids;
  const int32_t* terminals;
  int32_t* sums;

  RS_SHARED void operator()(uint32_t node) const {
    int64_t total = 0;
    grids.forEachChild(node, [&](uint32_t child, const Vec3i&) { total += terminals[child]; });
    sums[node] = static_cast<int32_t>(clampTo(total, -kMostTerminal, +kMostTerminal));
  }
};

template <int N>
struct SpreadFlows {
  using View = LatticeView<N>;

  GridPair<N> grids;
  const int32_t* coarseFlows;
  const int32_t* coarseValues;
  const int32_t* fineValues;
  bool perEdge;
  int32_t* flows;

  // Returns a fine arc's share of its coarse arc's flow, or 0 if it leaves the grid. The arc must leave its coarse
  // node.
  [[nodiscard]] RS_SHARED float shareAt(const Vec3i& position, int direction) const {
    const Vec3i other = position + View::stepOf(direction);
    if (!grids.fine.holds(position) || !grids.fine.holds(other)) return 0;
    const Arc fine = grids.fine.arcTo(grids.fine.nodeAt(other), grids.fine.nodeAt(position), direction);
    const Arc coarse =
        grids.coarse.arcTo(grids.coarse.nodeAt(grids.parentOf(other)), grids.coarse.nodeAt(grids.parentOf(position)),
                           grids.coarseDirection(position, direction));
    const int32_t flow = coarse.flowIn(coarseFlows);
    const auto along = [&](const Arc& arc) { return perEdge ? arc.edge : (flow > 0 ? arc.index : arc.opposite); };
    if (flow == 0 || coarseValues[along(coarse)] == 0) return 0;
    return static_cast<float>(flow) * static_cast<float>(fineValues[along(fine)]) /
           static_cast<float>(coarseValues[along(coarse)]);
  }

  RS_SHARED void operator()(uint32_t node) const {
    const Vec3i position = grids.fine.placeOf(node);
    RS_UNROLL
    for (int direction = 0; direction < N / 2; ++direction) {
      const Vec3i step = View::stepOf(direction);
      const float flow = grids.coarseDirection(position, direction) < N
                             ? shareAt(position, direction)
                             : (shareAt(position - step, direction) + shareAt(position + step, direction)) / 2;
      flows[grids.fine.arcAt(node, direction)] = roundToInt(clampTo(flow, -0x1p24F, 0x1p24F));
    }
  }
};

}  // namespace resurface::kernels

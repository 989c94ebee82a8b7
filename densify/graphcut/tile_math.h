// One tile of a lattice in a team's scratch memory, and the two things that push-relabel does there: global relabelling
// and discharging.
#pragma once

#include <array>

#include "densify/graphcut/topology_math.h"
#include "gpu/base/atomic.h"

namespace resurface::kernels {

// A node's height estimates its distance, over residual arcs, from a node whose link to the sink has residual capacity.
// This height marks the nodes for which no such path is known.
inline constexpr uint32_t kInfiniteHeight = 0x7fffffffU;

// Flows are all that is stored of a preflow: residuals and excesses are worked out when a tile is loaded. Tiles run
// side by side, and a flow across a boundary changes by atomics. A tile that read it too early sees less residual
// capacity and less excess than it has, never more.
template <int N>
struct TileNetwork {
  LatticeView<N> lattice;
  const int32_t* capacities;
  const int32_t* terminals;
  int32_t* flows;
  uint32_t* heights;
  uint32_t* residualMasks;  // per node: a bit per residual arc, kHasDeficit and kHasExcess
};

inline constexpr uint32_t kHasDeficit = 1U << 30U;  // the node's link to the sink has residual capacity
inline constexpr uint32_t kHasExcess = 1U << 31U;

template <int N>
struct TileScratch {
  using View = LatticeView<N>;
  static constexpr int kNodes = View::kTileNodes;
  static constexpr int kStride = View::kSide + 2;
  static constexpr int kCells = kStride * kStride * (View::kFlat ? 1 : kStride);  // with a halo

  std::array<std::array<int32_t, kNodes>, N> residuals;
  std::array<int32_t, kNodes> excesses;        // during a search, the heights as they were
  std::array<uint32_t, kCells> residualMasks;  // laid out as the heights, which spares columns a bank conflict
  std::array<uint32_t, kCells> heights;
  std::array<int32_t, 27> around;
  std::array<uint32_t, 27> wakes;  // per slot: that tile has work now

  static RS_SHARED constexpr int offsetOf(const Vec3i& step) { return step.x + (step.y + step.z * kStride) * kStride; }
  static RS_SHARED int cellOf(const Vec3i& position) {
    return offsetOf(position) + offsetOf({1, 1, View::kFlat ? 0 : 1});
  }
};

template <int N, class Team>
class Tile {
 public:
  using View = LatticeView<N>;
  using Scratch = TileScratch<N>;
  static constexpr int kNodes = View::kTileNodes;

  RS_SHARED Tile(const TileNetwork<N>& network, const Team& team, Scratch& scratch, uint32_t tile)
      : network_(network), team_(team), scratch_(scratch), first_(tile * kNodes) {
    team.share(27, [&](int slot) {
      scratch.around[slot] = network.lattice.around[static_cast<size_t>(tile) * 27 + slot];
      scratch.wakes[slot] = 0;
    });
  }

  // Starts a global relabelling from the tile's own nodes with a deficit. Returns false if all its nodes have one.
  RS_SHARED bool startSearch(bool flowsChanged) const {
    return team_.any(kNodes, [&](int local) {
      uint32_t& residualMask = network_.residualMasks[first_ + local];
      if (flowsChanged) {
        uint32_t open = 0;
        const int32_t excess =
            readNode(local, [&](int direction, int32_t residual) { open |= residual > 0 ? 1U << direction : 0; });
        residualMask = open | (excess < 0 ? kHasDeficit : 0) | (excess > 0 ? kHasExcess : 0);
      }
      const bool hasDeficit = (residualMask & kHasDeficit) != 0;
      network_.heights[first_ + local] = hasDeficit ? 0 : kInfiniteHeight;
      return !hasDeficit;
    });
  }

  // Lowers heights towards the shortest paths through the tile and its halo, and wakes the tiles that may profit:
  // this one too, if so many sweeps were not enough.
  // Returns whether a node with excess has a path.
  RS_SHARED bool advanceSearch(int sweeps) const {
    loadHeights([&](int local) {
      scratch_.residualMasks[Scratch::cellOf(View::positionInTile(local))] = network_.residualMasks[first_ + local];
      scratch_.excesses[local] = static_cast<int32_t>(network_.heights[first_ + local]);
    });
    bool isFalling = true;
    for (int sweep = 0; sweep < sweeps && isFalling; ++sweep) {
      isFalling = team_.any(kSweeps * kLines, [&](int line) { return sweepLine(line); });
    }

    return team_.any(kNodes, [&](int local) {
      const Vec3i position = View::positionInTile(local);
      const uint32_t height = scratch_.heights[Scratch::cellOf(position)];
      if (height < static_cast<uint32_t>(scratch_.excesses[local])) {
        gpu::storeShared(&network_.heights[first_ + local], height);
        RS_UNROLL
        for (int direction = 0; direction < N; ++direction) {
          const Vec3i other = position + View::stepOf(direction);
          if (scratch_.heights[Scratch::cellOf(other)] > height + 1 && View::slotOf(other) != kMiddleSlot) wake(other);
        }
      }
      if (local == 0 && isFalling) wake(position);
      return height != kInfiniteHeight && (scratch_.residualMasks[Scratch::cellOf(position)] & kHasExcess) != 0;
    });
  }

  // Pushes and relabels for at most so many steps, and wakes the tiles that hold excess afterwards.
  RS_SHARED void discharge(int steps) const {
    loadHeights([&](int local) {
      scratch_.excesses[local] =
          readNode(local, [&](int direction, int32_t residual) { scratch_.residuals[direction][local] = residual; });
    });
    bool isBusy = true;
    for (int step = 0; step < steps && isBusy; ++step)
      isBusy = team_.any(kNodes, [&](int local) { return relabelAndPush(local); });

    team_.share(kNodes, [&](int local) {
      const Vec3i position = View::positionInTile(local);
      gpu::storeShared(&network_.heights[first_ + local], scratch_.heights[Scratch::cellOf(position)]);
      RS_UNROLL
      for (int direction = 0; direction < View::kForward; ++direction) {
        if (View::slotOf(position + View::stepOf(direction)) != kMiddleSlot) continue;
        const size_t arc = network_.lattice.arcAt(first_ + local, direction);
        network_.flows[arc] = network_.capacities[arc] - scratch_.residuals[direction][local];
      }
      if (local == 0 && isBusy) wake(position);
    });
  }

  [[nodiscard]] RS_SHARED bool isWoken(int slot) const {
    return scratch_.wakes[slot] != 0 && scratch_.around[slot] != kNoTile;
  }

 private:
  static constexpr int kSweeps = View::kFlat ? 4 : 6;
  static constexpr int kLines = kNodes / View::kSide;

  RS_SHARED void wake(const Vec3i& position) const { gpu::storeShared(&scratch_.wakes[View::slotOf(position)], 1U); }

  // Calls use(direction, residual capacity) for each arc, and returns the node's excess.
  template <class Use>
  RS_SHARED int32_t readNode(int local, const Use& use) const {
    const uint32_t node = first_ + local;
    int32_t excess = network_.terminals[node];
    RS_UNROLL
    for (int direction = 0; direction < N; ++direction) {
      const uint32_t head =
          View::nodeNear(scratch_.around.data(), View::positionInTile(local) + View::stepOf(direction));
      // The arc is loaded even if it has no head, since a branch would make the loads wait for one another.
      const Arc arc = network_.lattice.arcTo(head == kNoNode ? node : head, node, direction);
      const int32_t flow = arc.flowIn(network_.flows);
      const int32_t capacity = network_.capacities[arc.index];
      use(direction, head == kNoNode ? 0 : capacity - flow);
      excess -= head == kNoNode ? 0 : flow;
    }
    return excess;
  }

  // Loads the heights of the tile and its halo, and calls loadNode(local) for each node in the same step.
  template <class LoadNode>
  RS_SHARED void loadHeights(const LoadNode& loadNode) const {
    team_.share(Scratch::kCells, [&](int cell) {
      constexpr int kStride = Scratch::kStride;
      const Vec3i position{cell % kStride - 1, cell / kStride % kStride - 1,
                           View::kFlat ? 0 : cell / (kStride * kStride) - 1};
      const uint32_t node = View::nodeNear(scratch_.around.data(), position);
      const uint32_t height = node == kNoNode ? kInfiniteHeight : network_.heights[node];
      if (cell < kNodes) loadNode(cell);
      scratch_.heights[cell] = height;
    });
  }

  // Walks one line of nodes along an axis, and lowers each to one above the nodes just behind it. Lines side by side
  // go in step, so a whole front crosses the tile in one sweep. Returns whether any height fell.
  // Lines that cross may overwrite each other, but every height stored is that of a real path.
  template <int Sweep = 0>
  RS_SHARED bool sweepLine(int line) const {
    if constexpr (Sweep + 1 < kSweeps) {
      if (line >= kLines) return sweepLine<Sweep + 1>(line - kLines);
    }
    constexpr int kAxis = Sweep / 2;
    constexpr int kSense = Sweep % 2 == 0 ? 1 : -1;
    constexpr int kStart = kSense > 0 ? 0 : View::kSide - 1;
    constexpr int kAhead = kSense * Scratch::offsetOf({kAxis == 0, kAxis == 1, kAxis == 2});
    const int u = line % View::kSide;
    const int v = line / View::kSide;
    int cell =
        Scratch::cellOf(kAxis == 0 ? Vec3i{kStart, u, v} : (kAxis == 1 ? Vec3i{u, kStart, v} : Vec3i{u, v, kStart}));
    bool fell = false;
    uint32_t nextMask = scratch_.residualMasks[cell];
    RS_UNROLL
    for (int step = 0; step < View::kSide; ++step, cell += kAhead) {
      const uint32_t residualMask = nextMask;
      nextMask = scratch_.residualMasks[cell + kAhead];
      const uint32_t old = gpu::loadShared(&scratch_.heights[cell]);
      uint32_t lowest = kInfiniteHeight;
      RS_UNROLL
      for (int direction = 0; direction < N; ++direction) {
        if (View::stepOf(direction)[kAxis] != -kSense) continue;
        const uint32_t other = gpu::loadShared(&scratch_.heights[cell + Scratch::offsetOf(View::stepOf(direction))]);
        lowest = lesser(lowest, other | ((residualMask >> direction & 1) - 1));
      }
      if (lowest + 1 < old) gpu::storeShared(&scratch_.heights[cell], lowest + 1);
      fell |= lowest + 1 < old;
    }
    return fell;
  }

  // Relabels a node to just above its lowest residual neighbour, if need be, and pushes there. No locks or phases are
  // needed (Hong 2008): other threads only ever add to a node's excess and to its arcs' residual capacities.
  RS_SHARED bool relabelAndPush(int local) const {
    const int32_t excess = gpu::loadShared(&scratch_.excesses[local]);
    if (excess <= 0) return false;
    const Vec3i position = View::positionInTile(local);
    uint32_t* height = &scratch_.heights[Scratch::cellOf(position)];
    const uint32_t own = gpu::loadShared(height);
    if (own == kInfiniteHeight) return false;
    uint32_t lowest = kInfiniteHeight - 1;
    int32_t bestResidual = 0;
    int way = 0;
    RS_UNROLL
    for (int direction = 0; direction < N; ++direction) {
      const int32_t residual = gpu::loadShared(&scratch_.residuals[direction][local]);
      const uint32_t other = gpu::loadShared(height + Scratch::offsetOf(View::stepOf(direction)));
      const bool isBetter = (residual > 0) & (other < lowest);
      lowest = isBetter ? other : lowest;
      bestResidual = isBetter ? residual : bestResidual;
      way = isBetter ? packed(direction) : way;
    }
    if (lowest >= own) gpu::storeShared(height, lowest + 1);
    if (bestResidual > 0)
      push(local, position + Vec3i{(way & 3) - 1, (way >> 2 & 3) - 1, (way >> 4 & 3) - 1}, way >> 6,
           lesser(excess, bestResidual));
    return true;
  }

  // A direction and its step in one constant, so that a warp can push all ways at once.
  static RS_SHARED constexpr int packed(int direction) {
    const Vec3i step = View::stepOf(direction);
    return (step.x + 1) | (step.y + 1) << 2 | (step.z + 1) << 4 | direction << 6;
  }

  RS_SHARED void push(int local, const Vec3i& target, int direction, int32_t amount) const {
    gpu::fetchAdd(&scratch_.excesses[local], -amount);
    gpu::fetchAdd(&scratch_.residuals[direction][local], -amount);
    if (static_cast<uint32_t>(target.x | target.y | target.z) < View::kSide) {
      const int head = View::strideOf(target);
      gpu::fetchAdd(&scratch_.excesses[head], amount);
      gpu::fetchAdd(&scratch_.residuals[View::oppositeOf(direction)][head], amount);
      return;
    }
    const Arc arc = network_.lattice.arcTo(View::nodeNear(scratch_.around.data(), target), first_ + local, direction);
    gpu::fetchAdd(&network_.flows[arc.edge], arc.isForward ? amount : -amount);
    wake(target);
  }

  const TileNetwork<N>& network_;
  const Team& team_;
  Scratch& scratch_;
  uint32_t first_;
};

}  // namespace resurface::kernels

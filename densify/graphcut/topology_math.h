// Lattices and general graphs as kernels see them. Both offer nodeCount() and forEachArc(node, visit), so that one
// kernel serves both.
#pragma once

#include "densify/graphcut/neighbourhood_math.h"
#include "gpu/base/linear.h"

// Expands macro(N) for every number of neighbours that a lattice can have.
#define RS_EACH_CONNECTIVITY(macro) macro(4) macro(8) macro(6) macro(26)

namespace resurface::kernels {

// An edge is two opposite arcs. Its flow is stored once, and counts along the forward one.
struct Arc {
  uint32_t head;
  size_t index;
  size_t opposite;
  size_t edge;
  bool isForward;

  template <class Flow>
  [[nodiscard]] RS_SHARED int32_t flowIn(const Flow* flows) const {
    return isForward ? flows[edge] : -flows[edge];
  }
};

struct GraphView {
  uint32_t nodes;
  const uint32_t* firstArcs;
  const uint32_t* heads;
  const uint32_t* opposites;

  [[nodiscard]] RS_SHARED uint32_t nodeCount() const { return nodes; }

  template <class Visit>
  RS_SHARED void forEachArc(uint32_t node, const Visit& visit) const {
    for (uint32_t arc = firstArcs[node]; arc < firstArcs[node + 1]; ++arc) {
      visit(Arc{heads[arc], arc, opposites[arc], lesser(arc, opposites[arc]), arc < opposites[arc]});
    }
  }
};

inline constexpr int32_t kNoTile = -1;
inline constexpr uint32_t kNoNode = UINT32_MAX;

// Nodes lie in tiles: 32x32 with 4 or 8 neighbours, 8x8x8 with 6 or 26. On the GPU, a block has a thread for each.
template <int N>
struct LatticeView {
  static constexpr bool kFlat = N == 4 || N == 8;
  static constexpr int kSide = kFlat ? 32 : 8;
  static constexpr int kDepth = kFlat ? 1 : kSide;
  static constexpr int kTileNodes = kSide * kSide * kDepth;
  static constexpr int kForward = N / 2;  // direction d + kForward is the opposite of d

  uint32_t tileCount;
  const int32_t* around;  // per tile and slot: the tile there, or kNoTile
  const Vec3i* tilePositions;
  Vec3i size;  // of a full grid, whose tiles run in rows; zeros for bricks

  static RS_SHARED constexpr int oppositeOf(int direction) {
    return direction < kForward ? direction + kForward : direction - kForward;
  }

  static RS_SHARED constexpr Vec3i stepOf(int direction) {
    const int k = direction % kForward;
    const int slot = N == 8 || N == 26 ? 14 + k : (k == 0 ? 14 : (k == 1 ? 16 : 22));
    return neighbourOffset(direction < kForward ? slot : 26 - slot);
  }

  static RS_SHARED constexpr int strideOf(const Vec3i& step) { return step.x + (step.y + step.z * kSide) * kSide; }

  static RS_SHARED Vec3i positionInTile(uint32_t local) {
    return {static_cast<int>(local % kSide), static_cast<int>(local / kSide % kSide),
            kFlat ? 0 : static_cast<int>(local / (kSide * kSide))};
  }

  // slotOf and localOf take a position up to one step outside the tile.
  static RS_SHARED int slotOf(const Vec3i& position) {
    const auto third = [](int at) { return (at + kSide) / static_cast<unsigned>(kSide); };
    return third(position.x) + 3 * third(position.y) + 9 * (kFlat ? 1 : third(position.z));
  }
  static RS_SHARED uint32_t localOf(const Vec3i& position) {
    return (position.x & (kSide - 1)) + ((position.y & (kSide - 1)) + (position.z & (kDepth - 1)) * kSide) * kSide;
  }

  [[nodiscard]] RS_SHARED uint32_t nodeCount() const { return tileCount * kTileNodes; }
  [[nodiscard]] RS_SHARED size_t arcAt(uint32_t node, int direction) const {
    return static_cast<size_t>(direction) * nodeCount() + node;
  }

  // Returns a node's position in the whole lattice.
  [[nodiscard]] RS_SHARED Vec3i placeOf(uint32_t node) const {
    return tilePositions[node / kTileNodes] * int{kSide} + positionInTile(node % kTileNodes);
  }

  // holds and nodeAt are only for full grids.
  [[nodiscard]] RS_SHARED bool holds(const Vec3i& position) const {
    return position.x >= 0 && position.y >= 0 && position.z >= 0 && position.x < size.x && position.y < size.y &&
           position.z < size.z;
  }
  [[nodiscard]] RS_SHARED uint32_t nodeAt(const Vec3i& position) const {
    const auto tiles = [](int length) { return static_cast<uint32_t>(length) / kSide; };
    const uint32_t row = tiles(position.y) + tiles(size.y + kSide - 1) * tiles(position.z);
    return (tiles(position.x) + tiles(size.x + kSide - 1) * row) * kTileNodes + localOf(position);
  }

  // Returns the node at a position in or just outside a tile, given that tile's row of `around`.
  static RS_SHARED uint32_t nodeNear(const int32_t* tilesAround, const Vec3i& position) {
    const int32_t tile = tilesAround[slotOf(position)];
    return tile == kNoTile ? kNoNode : static_cast<uint32_t>(tile) * kTileNodes + localOf(position);
  }

  [[nodiscard]] RS_SHARED Arc arcTo(uint32_t head, uint32_t node, int direction) const {
    const size_t index = arcAt(node, direction);
    const size_t opposite = arcAt(head, oppositeOf(direction));
    return {head, index, opposite, direction < kForward ? index : opposite, direction < kForward};
  }

  template <class Visit>
  RS_SHARED void forEachArc(uint32_t node, const Visit& visit) const {
    const Vec3i position = positionInTile(node % kTileNodes);
    const int32_t* tilesAround = around + static_cast<size_t>(node / kTileNodes) * 27;
    RS_UNROLL
    for (int direction = 0; direction < N; ++direction) {
      const Vec3i step = stepOf(direction);
      const auto stays = [](int at, int by) { return by == 0 || at != (by > 0 ? kSide - 1 : 0); };
      const bool isInTile = stays(position.x, step.x) && stays(position.y, step.y) && stays(position.z, step.z);
      const uint32_t head = isInTile ? node + strideOf(step) : nodeNear(tilesAround, position + step);
      if (head != kNoNode) visit(arcTo(head, node, direction));
    }
  }
};

// Finds each arc's opposite, and reports a fault unless there is exactly one.
struct FindOpposites {
  GraphView graph;
  uint32_t* opposites;
  uint32_t* faults;

  RS_SHARED void operator()(uint32_t node) const {
    for (uint32_t arc = graph.firstArcs[node]; arc < graph.firstArcs[node + 1]; ++arc) {
      const uint32_t head = graph.heads[arc];
      int found = 0;
      if (head < graph.nodes && head != node) {
        for (uint32_t back = graph.firstArcs[head]; back < graph.firstArcs[head + 1]; ++back) {
          if (graph.heads[back] != node) continue;
          opposites[arc] = back;
          ++found;
        }
      }
      if (found != 1) *faults = 1;
    }
  }
};

}  // namespace resurface::kernels

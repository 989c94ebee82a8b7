// The kernels that build the graph of the inside-outside cut: a binary MRF over the octree's leaves.
#pragma once

#include <array>

#include "densify/depth/depth_map.h"
#include "densify/surface/cell_votes_math.h"

namespace resurface::kernels {

// Costs are per cell and per face, whatever their size: a cell is about as many pixels wide everywhere.
inline constexpr float kVoteCost = 200;    // of contradicting a salient vote
inline constexpr int32_t kSightCost = 40;  // of contradicting one line of sight
// Six lines of sight through a cell outweigh any vote for it. Those that end just in front of it are capped below a
// salient vote, since the object may be thinner than they assume.
inline constexpr int32_t kMaxSightsThrough = 16;
inline constexpr int32_t kMaxSightsBehind = 4;
inline constexpr int32_t kCertain = 1 << 20;  // more than all of a cell's faces can cost

// Space well in front of an agreed depth is free, and so outside; space just behind it is inside. The margins keep the
// cells that the surface crosses out of both, and the inside ends after three cells, since walls may be thin.
struct CountSights {
  OctreeView tree;
  int cellCount;
  const SightView* views;
  int viewCount;
  int32_t* outsideVotes;
  int32_t* maskCounts;  // if given, a masked pixel's whole ray is free

  template <class L>
  RS_SHARED void run(int first, int /*row*/) const {
    using Float = typename L::Float;
    using Int = typename L::Int;
    std::array<std::array<float, 4>, L::kCount> cells;
    for (int lane = 0; lane < L::kCount; ++lane) {
      const int32_t cell = lesser(first + lane, cellCount - 1);
      const Vec3f centre = tree.centreOf(cell);
      cells[lane] = {centre.x, centre.y, centre.z, tree.sizeOf(cell)};
    }
    const Vec3<Float> centre = gpu::gatherVec3<L>(cells.data(), L::laneIndex() * 4);
    const Float size = L::gatherFloat(cells.data(), L::laneIndex() * 4 + 3);
    Int count{};
    Int masked{};
    for (int i = 0; i < viewCount; ++i) {
      const Vec3<Float> local = views[i].camera.toCamera(centre);
      const auto seen = views[i].camera.nearestPixel<L>(local);
      if (!L::any(seen.inside)) continue;
      const Float depth = L::gatherFloat(views[i].depths, seen.index);
      const Float ahead = depth - local.z;
      const typename L::Mask known = seen.inside & (depth > 0.0F);
      count += (known & (ahead > 1.5F * size + local.z * (1 / views[i].camera.fx))) ? Int{} + 1 : Int{};
      if (maskCounts != nullptr) masked += (seen.inside & (depth == kMaskedSight)) ? Int{} + 1 : Int{};
      count -= (known & (ahead < -0.5F * size) & (ahead > -3.0F * size)) ? Int{} + 1 : Int{};
    }
    const Int cell = L::laneIndex() + first;
    L::scatter(outsideVotes, cell, clampTo(count + masked, -kMaxSightsBehind, kMaxSightsThrough), cell < cellCount);
    if (maskCounts != nullptr) L::scatter(maskCounts, cell, masked, cell < cellCount);
  }
};

struct CutCosts {
  OctreeView tree;
  const CellVote* votes;
  const int32_t* outsideVotes;
  float smoothness;
  Box room;  // cells beyond it are outside

  // The data term: the cost of being inside minus that of being outside. A vote counts fully from a quarter of a cell
  // off the surface.
  [[nodiscard]] RS_SHARED int32_t dataTerm(int32_t cell) const {
    if (!room.holds(tree.centreOf(cell))) return kCertain;
    const CellVote& vote = votes[cell];
    const float side = clampTo(4 * vote.distance / tree.sizeOf(cell), -1.0F, 1.0F);
    return roundToInt(kVoteCost * vote.saliency * side) + kSightCost * outsideVotes[cell];
  }

  // The smoothness term. Cutting is cheap only where the surface is salient, and never free.
  [[nodiscard]] RS_SHARED int32_t faceCost(int32_t a, int32_t b) const {
    return 1 + roundToInt(smoothness * (1 - 0.8F * lesser(votes[a].saliency, votes[b].saliency)));
  }
};

// A cell whose data term outweighs all its faces takes that side in every minimum cut, and needs no node.
struct SettleClearCells {
  CutCosts costs;
  uint8_t* inside;
  uint32_t* needsNode;

  RS_SHARED void operator()(uint32_t i) const {
    const auto cell = static_cast<int32_t>(i);
    inside[cell] = needsNode[cell] = 0;
    if (!costs.tree.isLeaf(cell)) return;
    int32_t faces = 0;
    costs.tree.forEachFaceNeighbour(cell, [&](int32_t other) { faces += costs.faceCost(cell, other); });
    const int32_t data = costs.dataTerm(cell);
    inside[cell] = data < 0 ? 1 : 0;
    needsNode[cell] = magnitude(data) <= faces ? 1 : 0;
  }
};

struct TakeSideOfVotes {
  const CellVote* votes;
  uint8_t* inside;

  RS_SHARED void operator()(uint32_t cell) const { inside[cell] = votes[cell].distance < 0 ? 1 : 0; }
};

struct NodeNumbers {
  const uint32_t* nodesBefore;  // per cell, and one more

  [[nodiscard]] RS_SHARED bool has(int32_t cell) const { return nodesBefore[cell + 1] > nodesBefore[cell]; }
  [[nodiscard]] RS_SHARED uint32_t of(int32_t cell) const { return nodesBefore[cell]; }
};

struct CountArcs {
  OctreeView tree;
  NodeNumbers nodes;
  uint32_t* arcCounts;

  RS_SHARED void operator()(uint32_t i) const {
    const auto cell = static_cast<int32_t>(i);
    if (!nodes.has(cell)) return;
    uint32_t count = 0;
    tree.forEachFaceNeighbour(cell, [&](int32_t other) { count += nodes.has(other) ? 1 : 0; });
    arcCounts[nodes.of(cell)] = count;
  }
};

// The source is outside. Faces towards settled cells become terminal links.
struct WriteArcs {
  CutCosts costs;
  NodeNumbers nodes;
  const uint8_t* inside;
  const uint32_t* firstArcs;
  uint32_t* heads;
  int32_t* capacities;
  int32_t* terminals;

  RS_SHARED void operator()(uint32_t i) const {
    const auto cell = static_cast<int32_t>(i);
    if (!nodes.has(cell)) return;
    uint32_t arc = firstArcs[nodes.of(cell)];
    int32_t terminal = costs.dataTerm(cell);
    costs.tree.forEachFaceNeighbour(cell, [&](int32_t other) {
      const int32_t cost = costs.faceCost(cell, other);
      if (nodes.has(other)) {
        heads[arc] = nodes.of(other);
        capacities[arc++] = cost;
      } else {
        terminal += inside[other] != 0 ? -cost : cost;
      }
    });
    terminals[nodes.of(cell)] = terminal;
  }
};

struct CopySides {
  NodeNumbers nodes;
  const uint8_t* sinkSide;
  uint8_t* inside;

  RS_SHARED void operator()(uint32_t i) const {
    const auto cell = static_cast<int32_t>(i);
    if (nodes.has(cell)) inside[cell] = sinkSide[nodes.of(cell)];
  }
};

}  // namespace resurface::kernels

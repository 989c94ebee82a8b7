// Labels the octree's leaves inside or outside by one minimum cut, from the votes and from visibility.
#pragma once

#include <span>

#include "densify/depth/depth_map.h"
#include "densify/surface/cell_votes.h"

namespace resurface {

// Per cell.
struct SightCounts {
  static constexpr int32_t kMinMasks = 3;  // that must hide a cell to be believed; found masks have errors

  Buffer<int32_t> outside;  // the lines of sight that pass through it, less those that end just before it
  Buffer<int32_t> masks;    // that hide it; empty unless they carve
};

// With `carves`, what a mask hides counts as a line of sight, so the solid stays within the visual hull.
SightCounts countSights(const Octree& tree, const HeldSights& sights, bool carves);

// Returns 1 for the leaves that are inside. The data term comes from the votes and those counts. `smoothness` is the
// cost of cutting a face without saliency; for scale, a line of sight costs 40. Leaves beyond `room` are outside.
Buffer<uint8_t> cutInsideFromOutside(const Octree& tree, const Buffer<CellVote>& votes,
                                     const Buffer<int32_t>& outsideVotes, float smoothness, const Box& room);

// Returns 1 for the cells whose own signed distance is negative, without a cut.
Buffer<uint8_t> sidesOfVotes(const Buffer<CellVote>& votes);

}  // namespace resurface

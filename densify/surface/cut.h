#pragma once

#include <span>

#include "densify/depth/depth_map.h"
#include "densify/surface/cell_votes.h"

namespace resurface {

// 1 for the leaves that are inside: the minimum cut between votes and lines of sight, and the surface's own cost.
// `smoothness` is that cost for a face without saliency; a line of sight costs 40.
Buffer<uint8_t> cutInsideFromOutside(const Octree& tree, const Buffer<CellVote>& votes, const HeldSights& sights,
                                     float smoothness, const Box& room);

// What each cell's own vote says.
Buffer<uint8_t> sidesOfVotes(const Buffer<CellVote>& votes);

}  // namespace resurface

// Labels the octree's leaves inside or outside by one minimum cut, from the votes and from visibility.
#pragma once

#include <span>

#include "densify/depth/depth_map.h"
#include "densify/surface/cell_votes.h"

namespace resurface {

// Returns 1 for the leaves that are inside. The data term comes from the votes and the lines of sight. `smoothness` is
// the cost of cutting a face without saliency; for scale, a line of sight costs 40. Leaves beyond `room` are outside.
// With `carves`, what a mask hides counts as a line of sight, so the solid stays within the visual hull.
Buffer<uint8_t> cutInsideFromOutside(const Octree& tree, const Buffer<CellVote>& votes, const HeldSights& sights,
                                     float smoothness, const Box& room, bool carves = false);

// Returns 1 for the cells whose own signed distance is negative, without a cut.
Buffer<uint8_t> sidesOfVotes(const Buffer<CellVote>& votes);

}  // namespace resurface

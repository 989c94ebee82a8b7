#pragma once

#include "densify/surface/cell_votes_math.h"
#include "densify/surface/octree.h"

namespace resurface {

struct CellVotes {
  Buffer<CellVote> votes;  // per cell
  Buffer<uint32_t> tokensBefore;
  Buffer<Point> tokens;
};

// The tree must have been built for this cloud.
CellVotes voteOntoCells(const Octree& tree, const OrderedCloud& cloud);

}  // namespace resurface

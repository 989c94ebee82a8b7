// Dense tensor voting (Min and Medioni 2006) from the points onto an octree's cells. It gives each cell a signed
// distance to the surface, and a saliency.
#pragma once

#include "densify/surface/cell_votes_math.h"
#include "densify/surface/octree.h"

namespace resurface {

struct CellVotes {
  Buffer<CellVote> votes;         // per cell
  Buffer<uint32_t> tokensBefore;  // see kernels::Tokens
  Buffer<Point> tokens;
};

// The tree must have been built for this cloud.
CellVotes voteOntoCells(const Octree& tree, const OrderedCloud& cloud);

}  // namespace resurface

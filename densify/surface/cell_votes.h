#pragma once

#include "densify/surface/cell_votes_math.h"
#include "densify/surface/octree.h"

namespace resurface {

// A vote per cell of a tree that was built for this cloud.
Buffer<CellVote> voteOntoCells(const Octree& tree, const OrderedCloud& cloud);

}  // namespace resurface

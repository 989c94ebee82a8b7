// Dense voting: votes collected at the cells of a grid, and not at the input points.
#pragma once

#include "geometry/voting/structure.h"

namespace resurface {

struct DenseVotes {
  Sites sites;  // the centres of the cells
  Tensors tensors;
};

// The grid is sparse: only the cells, half a sigma wide, that hold a voter or share a face with one that does.
DenseVotes voteOntoGrid(const Voters& voters);

}  // namespace resurface

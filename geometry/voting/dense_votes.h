#pragma once

#include "geometry/voting/structure.h"

namespace resurface {

struct DenseVotes {
  Sites sites;  // the centres of the cells
  Tensors tensors;
};

// Dense voting onto a sparse grid: the cells, half a sigma wide, that hold a voter or share a face with one that does.
DenseVotes voteOntoGrid(const Voters& voters);

}  // namespace resurface

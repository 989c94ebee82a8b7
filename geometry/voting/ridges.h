// Ridges of curve saliency and peaks of junction saliency, located far more finely than a cell of the grid.
#pragma once

#include "geometry/voting/dense_votes.h"
#include "geometry/voting/vec_n.h"

namespace resurface {

struct RidgePoint {
  VecN place;
  VecN tangent;
  float saliency;
};

// Moves each cell that shows a structure with this many normals to the least-squares intersection of its voters' planes
// and lines, and keeps it if the structure still shows there. The most salient points come first.
std::vector<RidgePoint> findRidgePoints(const Voters& voters, const DenseVotes& grid, int normals);

}  // namespace resurface

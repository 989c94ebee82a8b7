// Where the saliency of curves or of junctions peaks, to well below a cell of the grid.
#pragma once

#include "geometry/voting/dense_votes.h"
#include "geometry/voting/place.h"

namespace resurface {

struct RidgePoint {
  Place place;
  Place tangent;
  float saliency;
};

// Moves each cell that shows a structure with this many normals to where its voters' planes and lines meet,
// and keeps those that still show it there. The most salient come first.
std::vector<RidgePoint> findRidgePoints(const Voters& voters, const DenseVotes& grid, int normals);

}  // namespace resurface

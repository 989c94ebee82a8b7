// Curves and junctions from dense votes, in any number of dimensions. A crease between surfaces is a curve too.
#pragma once

#include "geometry/voting/dense_votes.h"
#include "geometry/voting/vec_n.h"

namespace resurface {

// A closed polyline ends with its first vertex.
using Polyline = std::vector<VecN>;

struct CurveNetwork {
  std::vector<Polyline> curves;  // they end at junctions, and never pass through one
  std::vector<VecN> junctions;
};

CurveNetwork extractCurves(const Voters& voters, const DenseVotes& grid);

}  // namespace resurface

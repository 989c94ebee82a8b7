// Makes the mesh watertight, for printing.
#pragma once

#include "geometry/model/mesh.h"
#include "geometry/voting/morton_order.h"

namespace resurface {

// The box that the solid must stay in: the points' own with a small margin, within the region.
Box roomForSolid(const OrderedCloud& cloud, const Region& region);

// Makes an untrimmed contour manifold, closes what that opens, and removes its inner hollows.
// Where it meets the room's walls it becomes flat. Pieces with less than `minShare` of the largest one's volume go
// too.
void makeSolid(Mesh& mesh, const Box& room, double minShare = 0);

size_t countPieces(const HostMesh& mesh);

}  // namespace resurface

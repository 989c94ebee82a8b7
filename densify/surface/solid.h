// Makes the mesh watertight, for printing.
#pragma once

#include "geometry/model/mesh.h"
#include "geometry/voting/morton_order.h"

namespace resurface {

// The box that the solid must stay in: the points' own with a small margin, within the region.
Box roomForSolid(const OrderedCloud& cloud, const Box& region);

// Makes an untrimmed contour manifold, closes what that opens, and removes its inner hollows.
// Where it meets the room's walls it becomes flat.
void makeSolid(Mesh& mesh, const Box& room);

}  // namespace resurface

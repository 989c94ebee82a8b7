#pragma once

#include "densify/depth/depth_map.h"
#include "geometry/model/mesh.h"

namespace resurface {

// Both take a manifold mesh, and close a rim with a fan of faces.

// Rims of up to `mostEdges` that surround a hole, unless the photos see through it or mask it.
void closeHoles(Mesh& mesh, size_t mostEdges, const HeldSights& sights);

void closeAllRims(Mesh& mesh);

}  // namespace resurface

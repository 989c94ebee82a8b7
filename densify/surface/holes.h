// Hole filling. Both functions take a manifold mesh, and close a boundary, which is a boundary loop, with a fan of
// faces.
#pragma once

#include "densify/depth/depth_map.h"
#include "geometry/model/mesh.h"

namespace resurface {

// Closes the boundaries of up to `maxEdges` that surround a hole, unless the photos see through it or mask it.
void closeHoles(Mesh& mesh, size_t maxEdges, const HeldSights& sights);

void closeAllBoundaries(Mesh& mesh);

}  // namespace resurface

// Mesh cleaning: trims unsupported surface, drops small connected components, and makes the mesh manifold.
#pragma once

#include "densify/depth/depth_map.h"
#include "geometry/model/box.h"
#include "geometry/model/mesh.h"

namespace resurface {

// Removes the faces of every connected area of `openArea` or more unsupported vertices. Smaller ones stay,
// and close the holes in the points.
void trimUnsupported(Mesh& mesh, const Buffer<uint8_t>& supported, uint32_t openArea);

// Removes the faces that leave the region, and the unsupported ones that most photos mask.
void trimUnwanted(Mesh& mesh, const Buffer<uint8_t>& supported, const HeldSights& sights, const Region& region);

// Removes the faces of connected components with fewer than `minVertices` vertices.
void dropSmallPieces(Mesh& mesh, uint32_t minVertices, const Box& tile = {});

// Removes the faces at edges that have more than two, splits vertices where fans only touch,
// and drops vertices that no face uses.
void makeManifold(Mesh& mesh);

}  // namespace resurface

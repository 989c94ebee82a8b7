// Feature-preserving mesh denoising by bilateral normal filtering.
#pragma once

#include "geometry/model/mesh.h"

namespace resurface {

// Returns the vertices of a manifold mesh, with its noise removed and its creases kept. Boundaries are smoothed along
// themselves. Vertices with an alpha of 0 have no measured position, and form a membrane between the others. All come
// out opaque.
Buffer<Vertex> smoothedVertices(const Mesh& mesh, int rounds);

}  // namespace resurface

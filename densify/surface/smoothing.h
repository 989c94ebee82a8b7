#pragma once

#include "geometry/model/mesh.h"

namespace resurface {

// The vertices of a manifold mesh, with its noise removed and its creases kept. Rims are smoothed along themselves.
// Vertices with an alpha of 0 have no measured place, and form a membrane between the others. All come out opaque.
Buffer<Vertex> smoothedVertices(const Mesh& mesh, int rounds);

}  // namespace resurface

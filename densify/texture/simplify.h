#pragma once

#include "geometry/model/mesh.h"
#include "gpu/cache/source.h"

namespace resurface {

// At most `budget` faces, on a subset of the vertices.
HostMesh simplify(HostMesh mesh, size_t budget);

// Most of that work for one piece of a mesh of `wholeFaces`. Its rim stays, so it still fits the others.
HostMesh thinPiece(HostMesh piece, size_t wholeFaces, size_t budget);

// Vertices at the very same place become one.
HostMesh joinPieces(size_t count, const Source<HostMesh>& pieces);

}  // namespace resurface

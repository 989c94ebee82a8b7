// Mesh decimation by meshoptimizer's quadric edge collapses, in blocks that run in parallel.
#pragma once

#include "geometry/model/mesh.h"
#include "gpu/cache/item_source.h"

namespace resurface {

// Returns a mesh of at most `budget` faces, on a subset of the vertices.
HostMesh simplify(HostMesh mesh, size_t budget);

// Does most of simplify's work for one piece of a mesh of `wholeFaces`. The piece's boundary stays, so it still fits
// the others.
HostMesh thinPiece(HostMesh piece, size_t wholeFaces, size_t budget);

// Returns at most `budget` faces in place of these of the mesh, on vertices of their own. Vertex clustering is some ten
// times as quick as simplify, but keeps neither the boundary nor the topology.
HostMesh clusterFaces(const std::vector<Vertex>& vertices, const std::vector<Face>& faces, size_t budget);

// Joins the pieces into one mesh, and welds vertices with exactly the same position.
HostMesh joinPieces(size_t count, const ItemSource<HostMesh>& pieces);

}  // namespace resurface

// Writes point clouds and meshes as binary little-endian PLY files.
#pragma once

#include <optional>

#include "datasets/io/files.h"
#include "geometry/model/mesh.h"
#include "geometry/model/point_cloud.h"
#include "gpu/cache/item_source.h"

namespace resurface {

// Positions are relative to `origin`, which is added to them. Unless it is 0 they are written as doubles, since floats
// would round the sum.

// x y z nx ny nz red green blue
void writePly(const Path& path, const PointCloud& points, const Vec3d& origin = {});

// x y z red green blue, and triangles
void writePly(const Path& path, const Mesh& mesh, const Vec3d& origin = {});

// These overloads fetch one part at a time, so the whole need not fit in memory.

struct CloudInParts {
  size_t partCount;
  size_t pointCount;
  ItemSource<PointCloud> points;
};
void writePly(const Path& path, const CloudInParts& cloud, const Vec3d& origin);

struct MeshInParts {
  size_t partCount;
  size_t vertexCount;
  size_t faceCount;
  ItemSource<Buffer<Vertex>> vertices;
  ItemSource<Buffer<Face>> faces;  // with vertex indices into the whole mesh
};
void writePly(const Path& path, const MeshInParts& mesh, const Vec3d& origin);

// Reads back a mesh that was written with the same origin, in a fraction of readPlyMesh's time and memory. Returns
// nothing for any other file.
std::optional<HostMesh> readWrittenPly(const Path& path, const Vec3d& origin);

}  // namespace resurface

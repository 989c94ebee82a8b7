// Binary little-endian PLY files.
#pragma once

#include "datasets/io/files.h"
#include "geometry/model/mesh.h"
#include "geometry/model/point_cloud.h"
#include "gpu/cache/source.h"

namespace resurface {

// Positions are about `origin`. Unless that is 0 they are written as doubles, which lose nothing of the sum.

// x y z nx ny nz red green blue
void writePly(const Path& path, const PointCloud& points, const Vec3d& origin = {});

// x y z red green blue, and triangles
void writePly(const Path& path, const Mesh& mesh, const Vec3d& origin = {});

// The same from parts, one at a time.

struct CloudInParts {
  size_t partCount;
  size_t pointCount;
  Source<PointCloud> points;
};
void writePly(const Path& path, const CloudInParts& cloud, const Vec3d& origin);

struct MeshInParts {
  size_t partCount;
  size_t vertexCount;
  size_t faceCount;
  Source<Buffer<Vertex>> vertices;
  Source<Buffer<Face>> faces;  // with the numbers that the vertices have in the whole
};
void writePly(const Path& path, const MeshInParts& mesh, const Vec3d& origin);

}  // namespace resurface

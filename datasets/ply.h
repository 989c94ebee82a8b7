// Binary little-endian PLY files.
#pragma once

#include "datasets/files.h"
#include "geometry/mesh.h"
#include "geometry/point_cloud.h"

namespace resurface {

// Positions are about `origin`. Unless that is 0 they are written as doubles, which lose nothing of the sum.

// x y z nx ny nz red green blue
void writePly(const Path& path, const PointCloud& points, const Vec3d& origin = {});

// x y z red green blue, and triangles
void writePly(const Path& path, const Mesh& mesh, const Vec3d& origin = {});

}  // namespace resurface

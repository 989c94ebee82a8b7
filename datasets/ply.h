// Binary little-endian PLY files.
#pragma once

#include "datasets/files.h"
#include "geometry/mesh.h"
#include "geometry/point_cloud.h"

namespace resurface {

// x y z nx ny nz red green blue
void writePly(const Path& path, const PointCloud& points);

// x y z red green blue, and triangles
void writePly(const Path& path, const Mesh& mesh);

}  // namespace resurface

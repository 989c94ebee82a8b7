// Meshes that other programs have saved, as OBJ, PLY or GLB.
#pragma once

#include "datasets/io/files.h"
#include "geometry/model/mesh.h"

namespace resurface {

// A part for each material, in triangles, with its UVs if it has any, and without an atlas. No other file is opened.
TexturedMesh readMeshFile(const Path& path);

}  // namespace resurface

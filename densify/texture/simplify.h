#pragma once

#include "geometry/mesh.h"

namespace resurface {

// At most `budget` faces, on a subset of the vertices.
HostMesh simplify(HostMesh mesh, size_t budget);

}  // namespace resurface

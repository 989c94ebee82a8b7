// Merges the faces of a mesh where it is flat. Unlike simplify(), it has no budget, keeps the topology, and runs on
// either device.
#pragma once

#include "geometry/model/mesh.h"

namespace resurface {

// Removes vertices that lie within `flatness` times their longest edge of the faces that replace them. The mesh must
// be manifold, and stays so. Its boundaries stay as they are. Returns the new number of each vertex that remains.
Buffer<uint32_t> mergeFlatFaces(Mesh& mesh, float flatness);

}  // namespace resurface

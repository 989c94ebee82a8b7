// The direction from which a facade is drawn.
#pragma once

#include <optional>

#include "geometry/model/mesh.h"

namespace resurface {

// Returns the level normal that most of the mesh's upright area shares, or nothing if it has none.
std::optional<Vec3d> mainWallNormal(const HostMesh& mesh, const Vec3d& up);

}  // namespace resurface

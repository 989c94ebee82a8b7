// UV unwrapping by shape: the mesh is halved until each patch lies flat, and neighbours are then merged while they do.
#pragma once

#include <span>

#include "densify/atlas/flatten.h"

namespace resurface {

// Each face is in one chart. `densities` are the texels that each face wants along a unit of length, or none. A chart
// has one density, so it joins no faces that want far more than its mean.
std::vector<UvChart> unwrap(const HostMesh& mesh, std::span<const float> densities = {});

}  // namespace resurface

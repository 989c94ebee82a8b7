// Planes for the surfaces that are too plain to match.
#pragma once

#include <span>

#include "densify/depth_map.h"

namespace resurface {

// Finds each view's regions of weak texture, proposes planes from the agreed depths within them, and gives their
// pixels the plane that a graph cut chooses, if any. A region without agreed depths, as the sky is, gets none.
void fillWeakTexture(std::span<DepthView> views, std::span<const SightMap> agreed);

}  // namespace resurface

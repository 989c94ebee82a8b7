// Planes for bare walls, which are known only by their edges.
#pragma once

#include "densify/depth/weak_texture.h"

namespace resurface {

// Gives cells without a plane the one through the agreed depths that enclose them, unless the neighbours see through
// it. `cells` are those of `own` on the device that fits, and `planes` is on the host. `tolerance` is a pixel of
// disparity, in inverse depth.
void addEnclosedPlanes(const CoarseView& own, const Image<kernels::CoarseCell>& cells,
                       std::span<const Held<CoarseView>> neighbours, float tolerance,
                       Image<kernels::CellPlane>& planes);

}  // namespace resurface

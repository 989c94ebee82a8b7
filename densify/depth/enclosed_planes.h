// Planes for the unmatched cells that matched ones enclose, as a bare wall is enclosed by its edges and fittings.
#pragma once

#include "densify/depth/weak_texture.h"

namespace resurface {

// Adds to `planes`, which is on the host, at the cells that have none. `tolerance` is a pixel of disparity, in inverse
// depth.
void addEnclosedPlanes(const CoarseView& own, float tolerance, Image<kernels::CellPlane>& planes);

}  // namespace resurface

// Finds the background of a view, such as sky or a studio's cloth: textureless regions that run out of the frame and
// match nowhere.
#pragma once

#include "densify/depth/weak_texture.h"

namespace resurface {

// Marks the view's background, and clears the depths that patches on the subject's outline spread over it.
// `planes` is on the host.
void clearBackground(const CoarseView& own, const Image<uint8_t>& plain, const Image<kernels::CellPlane>& planes,
                     const Image<Rgba>& colour, Image<DepthPixel>& map);

}  // namespace resurface

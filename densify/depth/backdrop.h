// Finds the background of a view, such as sky or a studio's cloth: textureless regions that run out of the frame and
// match nowhere.
#pragma once

#include "densify/depth/weak_texture.h"

namespace resurface {

// Marks the view's background, and clears the depths that patches on the subject's outline spread over it.
// `planeLabels`, on the host, is 0 at the cells that were given no plane.
void clearBackground(const CoarseView& own, const Image<uint16_t>& planeLabels, const Image<Rgba>& colour,
                     Image<DepthPixel>& map);

}  // namespace resurface

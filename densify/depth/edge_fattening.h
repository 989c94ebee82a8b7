// Counters foreground fattening: a wide patch gives a plain pixel the depth of whatever texture it reaches, which
// widens every outline.
#pragma once

#include "densify/depth/depth_map.h"

namespace resurface {

// Gives the worst cost to the pixels whose patch has all its texture to one side, some way off.
void rejectEdgeFattening(const Image<uint16_t>& grey, Image<DepthPixel>& map);

}  // namespace resurface

// Fills the pits and tunnels of an object that no photo sees through, and stands it on its support.
#pragma once

#include "densify/surface/cut.h"

namespace resurface {

// A second cut, far smoother than the one that gave `inside`. It may only add to that, near the points, and not where
// the masks show background. So thin parts stay, and a hole stays if photos see through it. If the object `stands`, the
// room's floor is solid in that cut, so the object reaches down to it; the cells just beneath it are then inside too,
// and makeSolid flattens those.
void fillRecesses(const Octree& tree, const Buffer<CellVote>& votes, const SightCounts& sights, const Box& room,
                  bool stands, Buffer<uint8_t>& inside);

}  // namespace resurface

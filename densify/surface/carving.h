// Lets masks overrule the guess that an object is solid behind its surface.
#pragma once

#include "densify/surface/cut.h"

namespace resurface {

// Makes a cell free if several masks hide it, unless it lies near the points. There the votes may outweigh them, since
// an outline can be a little tight. `bounds` are those of the points.
void carveByMasks(const Buffer<CellVote>& votes, const Box& bounds, SightCounts& counts);

}  // namespace resurface

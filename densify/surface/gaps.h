#pragma once

#include "densify/surface/contour.h"

namespace resurface {

// Counts the vertices of gaps as supported too: those that points surround, and that photos look at and see under at
// most `widestAngle` radians. Those over the backdrop lose their support. Any that no point supports get an alpha of 0.
void keepGaps(const Octree& tree, const CellVotes& voted, const HeldSights& sights, float widestAngle,
              Contour& contour);

}  // namespace resurface

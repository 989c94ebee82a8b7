// Decides which surface without points is kept because it bridges a gap, and which is trimmed.
#pragma once

#include "densify/surface/contour.h"

namespace resurface {

// Marks the vertices of a gap as supported if points surround it, and photos look at it and see it under at most
// `widestAngle` radians, or several times that if many do. Vertices that overhang the background lose their support.
// Any vertex that no point supports gets an alpha of 0.
void keepGaps(const Octree& tree, const CellVotes& voted, const Buffer<uint8_t>& inside, const HeldSights& sights,
              float widestAngle, Contour& contour);

}  // namespace resurface

// Essential matrices from five calibrated pairs: det E = 0 and 2 E E^T E - tr(E E^T) E = 0 on the null space.
// Nister, "An efficient solution to the five-point relative pose problem", 2004.
#pragma once

#include "geometry/solvers/fundamental.h"

namespace resurface {

// Up to ten solutions. Each equation holds the coefficients of E's entries: the outer product of a pair's second
// direction with its first.
std::vector<Mat3d> essentialsFrom(const std::array<Mat3d, 5>& equations);

}  // namespace resurface

// Essential matrices from five calibrated pairs: det E = 0 and 2 E E^T E - tr(E E^T) E = 0 on the null space.
// Nister, "An efficient solution to the five-point relative pose problem", 2004.
#pragma once

#include "geometry/solvers/fundamental.h"

namespace resurface {

// Up to ten solutions, from the first five pairs, which are in normalised image coordinates.
std::vector<Mat3d> solveFivePoint(std::span<const Correspondence> pairs);

}  // namespace resurface

// The frames of a slow video repeat one another, and a depth map of each would add time and nothing else.
#pragma once

#include "geometry/model/sparse_model.h"

namespace resurface {

// Returns the registered photos that need a depth map, ascending. A photo needs none if another that gets one has a
// like lens, looks the same way, and lies within `minStep` of it, in radians as seen from the scene. A set that would
// keep only a few maps keeps all.
std::vector<uint32_t> photosWorthAMap(const SparseModel& model, double minStep);

}  // namespace resurface

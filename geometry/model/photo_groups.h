// The photos that a model has left out, as far as they could form models of their own.
#pragma once

#include <span>

#include "geometry/model/view_graph.h"

namespace resurface {

// The connected components of three or more unregistered photos, the largest first, each ascending.
std::vector<std::vector<uint32_t>> groupsOutside(const SparseModel& model, std::span<const ViewPair> pairs);

}  // namespace resurface

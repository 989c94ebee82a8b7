// The first half of structure from motion: poses and lenses that explain the verified matches.
#pragma once

#include "geometry/model/view_graph.h"

namespace resurface {

// Solves globally, and resects the photos that this leaves out. If pairs that matched well contradict the result, it
// solves in other ways, and keeps the one that explains most. `start` gives each photo's lens as its tags have it.
// `graph` is only borrowed, to spare a copy.
SparseModel estimateRoughCameras(const SparseModel& start, ViewGraph& graph, bool triesFisheye);

}  // namespace resurface

// Global structure from motion: all poses at once, from the relative poses of the view graph.
#pragma once

#include "geometry/averaging/rotation_averaging.h"
#include "geometry/model/view_graph.h"

namespace resurface {

// Gives rough poses to the largest connected group of photos: relative poses, then rotation averaging, then position
// averaging. Other photos lose their poses. Returns the pairs that do not contradict the result, each with only the
// verified matches that fit its relative pose.
std::vector<ViewPair> estimateGlobalPoses(SparseModel& model, const ViewGraph& graph, TrustIn trust = TrustIn::Loops);

}  // namespace resurface

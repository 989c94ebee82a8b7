#pragma once

#include "geometry/model/view_graph.h"

namespace resurface {

// Gives the largest group of photos rough poses, all at once: relative poses, then averaged rotations, then
// averaged positions. Other photos lose theirs. Returns the pairs that do not contradict the result,
// each with only the verified matches that fit its relative pose.
std::vector<ViewPair> estimateGlobalPoses(SparseModel& model, const ViewGraph& graph);

}  // namespace resurface

// Adds photos to a model.
#pragma once

#include "geometry/model/view_graph.h"
#include "geometry/solvers/triangulation.h"

namespace resurface {

// Poses every photo that can be, and adjusts the model after each round. Returns whether any gained a pose.
bool registerMissing(SparseModel& model, const ViewGraph& graph, bool withBandMatches);

// Takes the poses from photos with so few observations that they may agree by chance.
void dropWeakPhotos(SparseModel& model);

}  // namespace resurface

// Rough cameras from the view graph: good to about a pixel, and without points.
#pragma once

#include "matching/sfm/growth.h"

namespace resurface {

// `tagged` gives each photo's lens, which the result may split or make a fisheye. Of several models that the photos
// form, this is the largest. Progress is in photos.
Mapping mapPhotos(const SparseModel& tagged, const ViewGraph& graph, bool triesFisheye, const Progress& progress = {});

// Adds the photos that a graph with more matches can place.
void addPhotos(Mapping& mapping, const SparseModel& tagged, const ViewGraph& graph, bool withBandMatches);

}  // namespace resurface

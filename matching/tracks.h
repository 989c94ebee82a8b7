// Joins pairwise matches into feature tracks.
#pragma once

#include "features/keypoints/features.h"
#include "geometry/model/view_graph.h"

namespace resurface {

// Each photo's keypoints as observations, with an uncertainty that grows with their scale.
std::vector<std::vector<Observation>> observationsOf(std::span<const Features> features);

// Verified matches are joined before guided ones (`bandMatches`), and pairs with more matches first. A match that would
// put two features of one photo in a track is left out.
std::vector<Track> buildTracks(std::span<const std::vector<Observation>> features, std::span<const ViewPair> pairs,
                               bool withBandMatches = true);

}  // namespace resurface

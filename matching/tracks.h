#pragma once

#include "features/keypoints/features.h"
#include "geometry/model/view_graph.h"

namespace resurface {

// Each photo's keypoints as observations, with an uncertainty that grows with their scale.
std::vector<std::vector<Observation>> observationsOf(std::span<const Features> features);

// Joins matches into tracks, the most trustworthy first. A match that would put two features of one photo in
// a track is left out.
std::vector<Track> buildTracks(std::span<const std::vector<Observation>> features, std::span<const ViewPair> pairs,
                               bool withBandMatches = true);

}  // namespace resurface

// Joins pairwise matches into feature tracks.
#pragma once

#include "features/keypoints/features.h"
#include "geometry/model/view_graph.h"

namespace resurface {

// In pixels: a floor from the detector's resolution, plus a part of the scale, since a large blob is located less
// precisely.
inline float uncertaintyOf(const Keypoint& keypoint, const Features& photo) {
  return 0.25F * photo.pixelSize + 0.1F * keypoint.scale;
}

// Each photo's keypoints as observations.
std::vector<std::vector<Observation>> observationsOf(std::span<const Features> features);

// Verified matches are joined before guided ones (`bandMatches`), and pairs with more matches first. A match that would
// put two features of one photo in a track is left out.
std::vector<Track> buildTracks(std::span<const std::vector<Observation>> features, std::span<const ViewPair> pairs,
                               bool withBandMatches = true);

}  // namespace resurface

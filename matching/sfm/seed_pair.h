// The two photos that a model starts from.
#pragma once

#include "geometry/solvers/relative_pose.h"
#include "matching/sfm/track_sample.h"

namespace resurface {

struct SeedPair {
  const ViewPair* pair;
  RelativePose pose;
  double score;  // grows with the matches that triangulate well
};

// Nothing if the photos have too few matches with parallax.
std::optional<SeedPair> seedFrom(const SparseModel& lenses, const ViewGraph& graph, const ViewPair& pair);

// From a sample of the pairs among `photos`, which are ascending and connected. The best come first.
std::vector<SeedPair> findSeeds(const SparseModel& lenses, const ViewGraph& graph, const TrackSample& sample,
                                std::span<const uint32_t> photos);

}  // namespace resurface

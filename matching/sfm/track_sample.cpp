#include "matching/sfm/track_sample.h"

#include "geometry/bundle/point_choice.h"
#include "geometry/disjoint_sets.h"
#include "geometry/statistics.h"
#include "matching/tracks/tracks.h"

namespace resurface {
namespace {

// Several times what a rough adjustment takes, since many tracks will not triangulate.
constexpr int kTracksPerPhoto = 400;
constexpr size_t kTracksPerLink = 300;

std::vector<std::vector<uint32_t>> tracksOfEach(size_t photoCount, std::span<const Track> tracks) {
  std::vector<std::vector<uint32_t>> indices(photoCount);
  for (uint32_t i = 0; i < tracks.size(); ++i) {
    for (const Observation& seen : tracks[i]) indices[seen.photo].push_back(i);
  }
  return indices;
}

}  // namespace

TrackSample::TrackSample(const SparseModel& model, const ViewGraph& graph, bool withBandMatches)
    : links_(model, graph) {
  std::vector<Track> all = buildTracks(graph.features, graph.pairs, withBandMatches);
  std::vector<bool> isChosen(all.size());
  const auto trackOf = [&](size_t i) -> const Track& { return all[i]; };
  for (const uint32_t i : chooseTracks(model, all.size(), trackOf, kTracksPerPhoto)) isChosen[i] = true;

  // Two well-covered photos may still share little, and be the only link between two groups.
  const std::vector<std::vector<uint32_t>> ofPhotos = tracksOfEach(model.shots.size(), all);
  DisjointSets groups(model.shots.size());
  for (const ViewPair* pair : links_.strongestFirst()) {
    if (!groups.join(pair->first, pair->second)) continue;
    std::vector<uint32_t> shared;
    std::ranges::set_intersection(ofPhotos[pair->first], ofPhotos[pair->second], std::back_inserter(shared));
    const size_t chosen = std::erase_if(shared, [&](uint32_t i) { return isChosen[i]; });
    // Only a third photo gives the scale across the link.
    std::stable_partition(shared.begin(), shared.end(), [&](uint32_t i) { return all[i].size() > 2; });
    for (size_t k = 0; k < shared.size() && chosen + k < kTracksPerLink; ++k) isChosen[shared[k]] = true;
  }
  for (size_t i = 0; i < all.size(); ++i) {
    if (isChosen[i]) tracks_.push_back(std::move(all[i]));
  }
  tracksOfPhotos_ = tracksOfEach(model.shots.size(), tracks_);
}

std::vector<uint32_t> TrackSample::seenInAny(std::span<const uint32_t> photos) const {
  std::vector<bool> isSeen(tracks_.size());
  for (const uint32_t photo : photos) {
    for (const uint32_t i : tracksOfPhotos_[photo]) isSeen[i] = true;
  }
  std::vector<uint32_t> indices;
  for (uint32_t i = 0; i < isSeen.size(); ++i) {
    if (isSeen[i]) indices.push_back(i);
  }
  return indices;
}

}  // namespace resurface

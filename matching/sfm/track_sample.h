// The tracks that rough cameras are found from. Those need far fewer than the photos have.
#pragma once

#include <span>

#include "geometry/model/view_graph.h"
#include "matching/sfm/link_graph.h"

namespace resurface {

class TrackSample {
 public:
  // Covers every part of every photo, and keeps all that there is at a weak link. `model` gives the photos' sizes.
  // The graph must outlive this.
  TrackSample(const SparseModel& model, const ViewGraph& graph, bool withBandMatches);

  [[nodiscard]] const RankedPairs& links() const { return links_; }
  [[nodiscard]] const std::vector<Track>& tracks() const { return tracks_; }
  // Indices of tracks, ascending.
  [[nodiscard]] const std::vector<uint32_t>& seenIn(uint32_t photo) const { return tracksOfPhotos_[photo]; }
  [[nodiscard]] std::vector<uint32_t> seenInAny(std::span<const uint32_t> photos) const;

 private:
  RankedPairs links_;
  std::vector<Track> tracks_;
  std::vector<std::vector<uint32_t>> tracksOfPhotos_;
};

// Null if the photo is not in the track.
inline const Observation* observationIn(const Track& track, uint32_t photo) {
  const auto found = std::ranges::lower_bound(track, photo, {}, &Observation::photo);
  return found != track.end() && found->photo == photo ? &*found : nullptr;
}

}  // namespace resurface

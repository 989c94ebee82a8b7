#include "matching/tracks.h"

#include <numeric>

#include "geometry/disjoint_sets.h"

namespace resurface {
namespace {

// Union-find over the features of all photos. Each set is also a circular linked list, so that its members can be
// listed.
class TrackBuilder {
 public:
  explicit TrackBuilder(std::span<const std::vector<Observation>> features)
      : sets_(0), photoStamps_(features.size(), 0) {
    for (const std::vector<Observation>& photo : features) {
      firstOfPhoto_.push_back(static_cast<uint32_t>(observations_.size()));
      observations_.insert(observations_.end(), photo.begin(), photo.end());
    }
    sets_ = DisjointSets(observations_.size());
    next_.resize(observations_.size());
    std::iota(next_.begin(), next_.end(), 0);
  }

  void add(const ViewPair& pair, std::span<const Match> matches) {
    for (const Match& match : matches) {
      const uint32_t a = firstOfPhoto_[pair.first] + match.first;
      const uint32_t b = firstOfPhoto_[pair.second] + match.second;
      if (sets_.rootOf(a) == sets_.rootOf(b) || sharePhoto(a, b)) continue;
      sets_.join(a, b);
      std::swap(next_[a], next_[b]);  // splices the two lists into one
    }
  }

  std::vector<Track> tracks() {
    std::vector<Track> tracks;
    for (uint32_t root = 0; root < observations_.size(); ++root) {
      if (sets_.rootOf(root) != root || next_[root] == root) continue;
      Track& track = tracks.emplace_back();
      forEachMember(root, [&](const Observation& member) { track.push_back(member); });
      std::ranges::sort(track, {}, &Observation::photo);
    }
    return tracks;
  }

 private:
  template <class Visit>
  void forEachMember(uint32_t start, const Visit& visit) const {
    uint32_t member = start;
    do {
      visit(observations_[member]);
      member = next_[member];
    } while (member != start);
  }

  bool sharePhoto(uint32_t a, uint32_t b) {
    ++stamp_;
    bool shared = false;
    forEachMember(a, [&](const Observation& member) { photoStamps_[member.photo] = stamp_; });
    forEachMember(b, [&](const Observation& member) { shared |= photoStamps_[member.photo] == stamp_; });
    return shared;
  }

  std::vector<Observation> observations_;
  std::vector<uint32_t> firstOfPhoto_;
  DisjointSets sets_;
  std::vector<uint32_t> next_;
  std::vector<uint64_t> photoStamps_;
  uint64_t stamp_ = 0;
};

}  // namespace

std::vector<std::vector<Observation>> observationsOf(std::span<const Features> features) {
  std::vector<std::vector<Observation>> observations(features.size());
  for (uint32_t photo = 0; photo < features.size(); ++photo) {
    for (const Keypoint& keypoint : features[photo].keypoints) {
      observations[photo].push_back(
          {photo, keypoint.position, keypoint.scale, uncertaintyOf(keypoint, features[photo])});
    }
  }
  return observations;
}

std::vector<Track> buildTracks(std::span<const std::vector<Observation>> features, std::span<const ViewPair> pairs,
                               bool withBandMatches) {
  std::vector<const ViewPair*> strongestFirst;
  for (const ViewPair& pair : pairs) strongestFirst.push_back(&pair);
  std::ranges::stable_sort(strongestFirst, std::greater{},
                           [](const ViewPair* pair) { return pair->matches.size() + pair->bandMatches.size(); });
  TrackBuilder builder(features);
  for (const ViewPair* pair : strongestFirst) builder.add(*pair, pair->matches);
  for (const ViewPair* pair : strongestFirst) {
    if (withBandMatches) builder.add(*pair, pair->bandMatches);
  }
  return builder.tracks();
}

}  // namespace resurface

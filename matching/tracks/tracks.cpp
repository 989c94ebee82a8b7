#include "matching/tracks/tracks.h"

#include <memory_resource>

#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

// Union-find over the features of all photos, in the quick-find form: each feature names its set, and each set lists
// its members by photo. Most matches join what is joined already, and cost only two reads of small tables.
class TrackBuilder {
 public:
  explicit TrackBuilder(std::span<const std::vector<Observation>> features)
      : features_(features), setsOfFeatures_(features.size()) {
    gpu::forEachTask(features.size(), [&](size_t i) { setsOfFeatures_[i].assign(features[i].size(), kAlone); });
  }

  // The sets lie all over memory, so they are asked for ahead: first a set, and then its members.
  void add(const ViewPair& pair, std::span<const Match> matches) {
    constexpr size_t kAhead = 6;
    const auto setsAt = [&](size_t i) {
      return std::array{setOf({pair.first, matches[i].first}), setOf({pair.second, matches[i].second})};
    };
    open_.clear();
    for (size_t i = 0; i < matches.size(); ++i) {
      const auto [a, b] = setsAt(i);
      if (a != b || a == kAlone) open_.push_back(i);
    }
    for (size_t k = 0; k < open_.size(); ++k) {
      for (const uint32_t set : setsAt(open_[lesser(k + 2 * kAhead, open_.size() - 1)]))
        __builtin_prefetch(&sets_[set]);
      for (const uint32_t set : setsAt(open_[lesser(k + kAhead, open_.size() - 1)]))
        __builtin_prefetch(sets_[set].members.data());
      join({pair.first, matches[open_[k]].first}, {pair.second, matches[open_[k]].second});
    }
  }

  std::vector<Track> tracks() {
    std::vector<std::vector<Track>> byRootPhoto(features_.size());
    gpu::forEachTask(features_.size(), [&](size_t photo) {
      for (const uint32_t set : setsOfFeatures_[photo]) {
        if (set == kAlone || sets_[set].rootPhoto != photo) continue;
        Track& track = byRootPhoto[photo].emplace_back();
        track.reserve(sets_[set].members.size());
        for (const Member& member : sets_[set].members) track.push_back(features_[member.photo][member.feature]);
      }
    });
    return gpu::joined(std::move(byRootPhoto));
  }

 private:
  static constexpr uint32_t kAlone = 0;  // the set, without members, of the features that are in no other

  struct Member {
    uint32_t photo, feature;
  };

  struct Set {
    std::pmr::vector<Member> members;
    uint32_t rootPhoto = 0;      // that of the feature which it grew from; it orders the tracks
    uint32_t conflict = kAlone;  // the last that shared a photo with it, since a video's pairs ask again and again
  };

  uint32_t& setOf(const Member& member) { return setsOfFeatures_[member.photo][member.feature]; }

  static bool sharePhoto(std::span<const Member> few, std::span<const Member> many) {
    const auto first = std::ranges::lower_bound(few, many[0].photo, {}, &Member::photo);
    return std::any_of(first, few.end(), [&](const Member& member) {
      return std::ranges::binary_search(many, member.photo, {}, &Member::photo);
    });
  }

  // The larger set takes in the smaller.
  void join(Member a, Member b) {
    if (setOf(a) == setOf(b) && setOf(a) != kAlone) return;
    if (sets_[setOf(a)].members.size() < sets_[setOf(b)].members.size()) std::swap(a, b);
    if (setOf(a) == kAlone) {
      setOf(a) = sets_.size();
      sets_.push_back({std::pmr::vector<Member>(&arena_), a.photo});
      sets_.back().members.reserve(4);
      sets_.back().members.push_back(a);
    }
    const uint32_t target = setOf(a);
    Set& source = sets_[setOf(b)];
    if (source.conflict == target) return;
    const std::span<const Member> added = setOf(b) == kAlone ? std::span(&b, 1) : std::span(source.members);
    std::pmr::vector<Member>& members = sets_[target].members;
    if (sharePhoto(added, members)) {
      if (setOf(b) != kAlone) source.conflict = target;
      return;
    }
    // A merge from the back needs no copy.
    size_t kept = members.size();
    members.resize(kept + added.size());
    for (size_t left = added.size(); left > 0; --left) {
      for (; kept > 0 && members[kept - 1].photo > added[left - 1].photo; --kept)
        members[kept + left - 1] = members[kept - 1];
      members[kept + left - 1] = added[left - 1];
      setOf(added[left - 1]) = target;
    }
  }

  std::span<const std::vector<Observation>> features_;
  std::vector<std::vector<uint32_t>> setsOfFeatures_;
  std::pmr::monotonic_buffer_resource arena_;
  std::vector<Set> sets_{1};
  std::vector<uint32_t> open_;
};

}  // namespace

std::vector<std::vector<Observation>> observationsOf(std::span<const Features> features) {
  std::vector<std::vector<Observation>> observations(features.size());
  gpu::forEachTask(features.size(), [&](uint32_t photo) {
    observations[photo].reserve(features[photo].keypoints.size());
    for (const Keypoint& keypoint : features[photo].keypoints) {
      observations[photo].push_back(
          {photo, keypoint.position, keypoint.scale, uncertaintyOf(keypoint, features[photo])});
    }
  });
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

#include "matching/tracks/tracks.h"

#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

// Union-find over the features of all photos. Each set is also a circular linked list, so that its members can be
// listed.
class TrackBuilder {
 public:
  explicit TrackBuilder(std::span<const std::vector<Observation>> features)
      : features_(features), photoStamps_(features.size(), 0) {
    for (const std::vector<Observation>& photo : features)
      firstOfPhoto_.push_back(firstOfPhoto_.back() + static_cast<uint32_t>(photo.size()));
    nodes_ = Buffer<Node>(Device::Cpu, firstOfPhoto_.back());
    gpu::forEachTask(features.size(), [&](size_t photo) {
      for (uint32_t i = firstOfPhoto_[photo]; i < firstOfPhoto_[photo + 1]; ++i)
        at(i) = {i, i, static_cast<uint32_t>(photo), 1, i, uint64_t{1} << photo % 64};
    });
  }

  void add(const ViewPair& pair, std::span<const Match> matches) {
    for (const Match& match : matches) {
      uint32_t a = rootOf(firstOfPhoto_[pair.first] + match.first);
      uint32_t b = rootOf(firstOfPhoto_[pair.second] + match.second);
      if (a == b || at(a).conflict == b || at(b).conflict == a) continue;
      if (sharePhoto(a, b)) {
        at(a).conflict = b;
        at(b).conflict = a;
        continue;
      }
      if (at(a).size < at(b).size) std::swap(a, b);
      at(b).parent = a;
      at(a).size += at(b).size;
      at(a).photoBits |= at(b).photoBits;
      std::swap(at(a).next, at(b).next);  // splices the two lists into one
    }
  }

  std::vector<Track> tracks() {
    std::vector<std::vector<Track>> byRootPhoto(features_.size());
    gpu::forEachTask(features_.size(), [&](size_t photo) {
      for (uint32_t root = firstOfPhoto_[photo]; root < firstOfPhoto_[photo + 1]; ++root) {
        if (at(root).parent != root || at(root).size == 1) continue;
        Track& track = byRootPhoto[photo].emplace_back();
        track.reserve(at(root).size);
        forEachMember(
            root, [&](uint32_t member, uint32_t own) { track.push_back(features_[own][member - firstOfPhoto_[own]]); });
        std::ranges::sort(track, {}, &Observation::photo);
      }
    });
    return gpu::joined(std::move(byRootPhoto));
  }

 private:
  struct Node {
    uint32_t parent, next, photo;
    uint32_t size;       // at a root
    uint32_t conflict;   // at a root: the last that shared a photo with it, since a video's pairs ask again and again
    uint64_t photoBits;  // at a root: its members' photos, modulo 64
  };

  Node& at(uint32_t index) { return nodes_.data()[index]; }

  uint32_t rootOf(uint32_t item) {
    while (at(item).parent != item) item = at(item).parent = at(at(item).parent).parent;
    return item;
  }

  template <class Visit>
  void forEachMember(uint32_t start, const Visit& visit) {
    uint32_t member = start;
    do {
      visit(member, at(member).photo);
      member = at(member).next;
    } while (member != start);
  }

  bool sharePhoto(uint32_t a, uint32_t b) {
    if ((at(a).photoBits & at(b).photoBits) == 0) return false;
    if (features_.size() <= 64) return true;
    ++stamp_;
    bool shared = false;
    forEachMember(a, [&](uint32_t /*member*/, uint32_t photo) { photoStamps_[photo] = stamp_; });
    forEachMember(b, [&](uint32_t /*member*/, uint32_t photo) { shared |= photoStamps_[photo] == stamp_; });
    return shared;
  }

  std::span<const std::vector<Observation>> features_;
  std::vector<uint32_t> firstOfPhoto_{0};
  Buffer<Node> nodes_;
  std::vector<uint64_t> photoStamps_;
  uint64_t stamp_ = 0;
};

}  // namespace

std::vector<std::vector<Observation>> observationsOf(std::span<const Features> features) {
  std::vector<std::vector<Observation>> observations(features.size());
  for (uint32_t photo = 0; photo < features.size(); ++photo) {
    observations[photo].reserve(features[photo].keypoints.size());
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

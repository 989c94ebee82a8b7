#include "matching/sfm/bridging.h"

#include <set>

#include "features/keypoints/detect.h"
#include "features/photos/crop.h"
#include "geometry/statistics.h"
#include "gpu/cache/steps.h"
#include "matching/tracks/tracks.h"

namespace resurface {
namespace {

// Each is tried with each, so these set the cost where there is no link to find.
constexpr size_t kSampleOfGroup = 13;
constexpr size_t kSampleOfOthers = 26;
constexpr size_t kMaxBridgesToWiden = 12;
constexpr size_t kNeighbours = 3;
constexpr int kSiftSide = 4000;

using PairSet = std::set<PhotoPair>;

void addAllBetween(const std::vector<uint32_t>& some, const std::vector<uint32_t>& others, PairSet& pairs) {
  for (const uint32_t a : some) {
    for (const uint32_t b : others) {
      if (a != b) pairs.emplace(std::minmax(a, b));
    }
  }
}

// The photo itself, and those that it shares most matches with.
std::vector<uint32_t> neighbourhoodOf(uint32_t photo, std::span<const ViewPair> pairs) {
  std::vector<std::pair<int64_t, uint32_t>> partners;
  for (const ViewPair& pair : pairs) {
    if (pair.first == photo || pair.second == photo)
      partners.emplace_back(-std::ssize(pair.matches), pair.first + pair.second - photo);
  }
  std::ranges::sort(partners);
  std::vector<uint32_t> photos{photo};
  for (size_t i = 0; i < lesser(kNeighbours, partners.size()); ++i) photos.push_back(partners[i].second);
  return photos;
}

// Only the box round what the mask keeps is searched, which for an object is a small part of the photo.
Features siftFeaturesOf(Device device, const HeldPhoto& photo) {
  const FeatureOptions options{.kind = "sift", .maxSize = kSiftSide};
  const std::optional<PixelBox> box = boxAround(photo.mask->view(), 16);
  if (!box) return detectFeatures(device, *photo.pixels, *photo.mask, options);
  Features features = detectFeatures(device, cropped(*photo.pixels, *box), cropped(*photo.mask, *box), options);
  for (Keypoint& keypoint : features.keypoints) keypoint.position = keypoint.position + box->corner.as<float>();
  return features;
}

// Matches pairs by SIFT features, which it detects as they are needed.
class SiftMatcher {
 public:
  SiftMatcher(Device device, const SparseModel& lenses, const MatchedPhotos& input)
      : device_(device), lenses_(lenses), input_(input), features_(input.features.size()) {}

  std::vector<ViewPair> match(const PairSet& wanted, const Progress& progress) {
    std::vector<PhotoPair> untried;
    std::ranges::copy_if(wanted, std::back_inserter(untried),
                         [&](const PhotoPair& pair) { return tried_.insert(pair).second; });
    std::set<uint32_t> lacking;
    for (const auto& [first, second] : untried) lacking.insert({first, second});
    std::erase_if(lacking, [&](uint32_t photo) { return features_[photo].dimensions != 0; });
    // The scale space of an enlarged photo is large, so a CPU shares out the rows of one.
    constexpr size_t kBytesEach = size_t{60} * kSiftSide * kSiftSide;
    const std::vector<uint32_t> photos(lacking.begin(), lacking.end());
    const auto detect = [&](size_t i) { features_[photos[i]] = siftFeaturesOf(device_, input_.photos[photos[i]]); };
    forEachThatFits(device_, kBytesEach, photos.size(), detect, progressWithin(progress, 0, 60),
                    device_ == Device::Cpu ? Step::kAllThreads : 2);
    return matchPairsWithLenses(device_, features_, untried, lenses_, input_.matchOptions,
                                progressWithin(progress, 60, 100));
  }

  [[nodiscard]] const std::vector<Features>& features() const { return features_; }

 private:
  Device device_;
  const SparseModel& lenses_;
  const MatchedPhotos& input_;
  std::vector<Features> features_;
  PairSet tried_;
};

// The matches' indices count from `offsets`. A pair that the graph has keeps its fundamental matrix.
void mergePairs(std::span<const ViewPair> added, const std::vector<uint32_t>& offsets, ViewGraph& graph) {
  for (const ViewPair& pair : added) {
    auto known = std::ranges::lower_bound(graph.pairs, photosOf(pair), {}, photosOf);
    if (known == graph.pairs.end() || photosOf(*known) != photosOf(pair))
      known = graph.pairs.insert(known, {pair.first, pair.second, pair.fundamental, {}, {}});
    for (const auto kind : {&ViewPair::matches, &ViewPair::bandMatches}) {
      for (const Match& match : pair.*kind)
        ((*known).*kind).push_back({match.first + offsets[pair.first], match.second + offsets[pair.second]});
    }
  }
}

}  // namespace

std::vector<PhotoPair> addBridges(Device device, const SparseModel& lenses, const MatchedPhotos& input,
                                  const std::vector<uint32_t>& group, const std::vector<uint32_t>& others,
                                  ViewGraph& graph, const Progress& progress) {
  PairSet sample;
  addAllBetween(evenSample(group, kSampleOfGroup), evenSample(others, kSampleOfOthers), sample);
  // Where the order of shooting passes from one to the other, a link is likeliest.
  for (const uint32_t photo : group) {
    for (const uint32_t next : {photo - 1, photo + 1}) {
      if (std::ranges::binary_search(others, next)) sample.emplace(std::minmax(photo, next));
    }
  }
  SiftMatcher sift(device, lenses, input);
  std::vector<ViewPair> found = sift.match(sample, progressWithin(progress, 0, 60));
  if (found.empty()) return {};

  // One pair gives only a direction. Tracks into both groups give the distance and the scale.
  std::ranges::stable_sort(found, std::greater{}, [](const ViewPair& pair) { return pair.matches.size(); });
  PairSet around;
  for (size_t i = 0; i < lesser(kMaxBridgesToWiden, found.size()); ++i) {
    std::vector<uint32_t> near = neighbourhoodOf(found[i].first, input.pairs);
    std::ranges::copy(neighbourhoodOf(found[i].second, input.pairs), std::back_inserter(near));
    addAllBetween(near, near, around);
  }
  std::ranges::move(sift.match(around, progressWithin(progress, 60, 100)), std::back_inserter(found));

  std::vector<PhotoPair> bridges;
  for (const ViewPair& pair : found) {
    if (std::ranges::binary_search(group, pair.first) != std::ranges::binary_search(group, pair.second))
      bridges.push_back(photosOf(pair));
  }
  std::vector<uint32_t> offsets;
  const std::vector<std::vector<Observation>> added = observationsOf(sift.features());
  for (size_t photo = 0; photo < added.size(); ++photo) {
    offsets.push_back(graph.features[photo].size());
    std::ranges::copy(added[photo], std::back_inserter(graph.features[photo]));
  }
  mergePairs(found, offsets, graph);
  return bridges;
}

}  // namespace resurface

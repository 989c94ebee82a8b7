#include "matching/pairs/redundant_pairs.h"

#include <set>

#include "matching/descriptors/descriptor_matching.h"
#include "matching/descriptors/retrieval.h"
#include "matching/pairs/still_matches.h"
#include "matching/tracks/tracks.h"

namespace resurface {
namespace {

// Among the most repeatable features. Photos that do not overlap give under half as many.
constexpr int kMatchesOfStrongPair = 60;
constexpr int kMaxStrongSteps = 3;

// The matches that pass the ratio and mutual tests and are not still.
std::vector<int> preemptiveMatchCounts(Device device, std::span<const Features> features,
                                       std::span<const PhotoPair> pairs, double ratio) {
  std::vector<Features> few(features.size());
  std::vector<MatchableFeatures> sets(features.size());
  gpu::forEachTask(few.size(), [&](size_t i) { sets[i] = {device, few[i] = mostRepeatableOf(features[i])}; });
  std::vector<int> counts(pairs.size());
  gpu::forEachTask(pairs.size(), [&](size_t i) {
    const auto [first, second] = pairs[i];
    for (const Match& match : matchDescriptors(sets[first], sets[second], {.ratio = ratio, .band = {}})) {
      const Keypoint& from = few[first].keypoints[match.first];
      const Vec2f to = few[second].keypoints[match.second].position;
      counts[i] += isStill({from.position.as<double>(), to.as<double>()}, uncertaintyOf(from, few[first])) ? 0 : 1;
    }
  });
  return counts;
}

std::set<uint32_t> nearInGraph(uint32_t photo, const std::vector<std::vector<uint32_t>>& links) {
  std::set<uint32_t> reached{photo};
  for (int step = 0; step < kMaxStrongSteps; ++step) {
    for (const uint32_t from : std::set(reached)) reached.insert(links[from].begin(), links[from].end());
  }
  return reached;
}

}  // namespace

std::vector<PhotoPair> withoutRedundantPairs(Device device, std::span<const Features> features,
                                             std::vector<PhotoPair> pairs, const MatchOptions& options) {
  // With fewer photos, the probe would cost more than it can save.
  if (options.partners == 0 || std::ssize(features) < 2 * options.partners) return pairs;
  const std::vector<int> counts = preemptiveMatchCounts(device, features, pairs, options.ratio);
  std::vector<std::vector<int>> strongCounts(features.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    for (const uint32_t photo : {pairs[i].first, pairs[i].second}) {
      if (counts[i] >= kMatchesOfStrongPair) strongCounts[photo].push_back(counts[i]);
    }
  }
  const auto isOutranked = [&](size_t i) {
    return std::ranges::all_of(std::array{pairs[i].first, pairs[i].second}, [&](uint32_t photo) {
      return std::ranges::count_if(strongCounts[photo], [&](int count) { return count > counts[i]; }) >=
             options.partners;
    });
  };
  std::vector<std::vector<uint32_t>> links(features.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (counts[i] < kMatchesOfStrongPair || isOutranked(i)) continue;
    links[pairs[i].first].push_back(pairs[i].second);
    links[pairs[i].second].push_back(pairs[i].first);
  }
  std::vector<std::set<uint32_t>> near(features.size());
  gpu::forEachTask(near.size(), [&](size_t photo) { near[photo] = nearInGraph(photo, links); });
  std::vector<PhotoPair> kept;
  for (size_t i = 0; i < pairs.size(); ++i) {
    const auto [first, second] = pairs[i];
    // The checks for a folded model rest on the pairs that follow one another.
    if (second == first + 1 || !isOutranked(i) || !near[first].contains(second)) kept.push_back(pairs[i]);
  }
  return kept;
}

}  // namespace resurface

#include "matching/pairs/redundant_pairs.h"

#include <set>

#include "matching/pairs/pair_probe.h"

namespace resurface {
namespace {

constexpr int kMaxStrongSteps = 3;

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
  const std::vector<int> counts = PairProbe(device, features).scores(pairs);
  std::vector<std::vector<int>> strongCounts(features.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    for (const uint32_t photo : {pairs[i].first, pairs[i].second}) {
      if (counts[i] >= PairProbe::kStrong) strongCounts[photo].push_back(counts[i]);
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
    if (counts[i] < PairProbe::kStrong || isOutranked(i)) continue;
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

#include "geometry/averaging/position_averaging.h"

#include "geometry/averaging/averaging.h"
#include "geometry/disjoint_sets.h"
#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

// Each baseline of a photo is compared only with the few that have the most features, since all pairs would be
// quadratic.
constexpr size_t kAnchorsPerPhoto = 5;
// With fewer, a false match or two could set the median ratio of depths.
constexpr size_t kMinSharedFeatures = 5;
// The scale of the robust losses, as a fraction of a baseline's length. Higher lets wrong baselines bend the result;
// lower treats noisy ones as outliers.
constexpr double kLengthTolerance = 0.05;

struct BaselineEnd {
  uint32_t baseline;
  const std::vector<FeatureDepth>* depths;
};

// The log of the ratio of two baselines' lengths. A feature has one true depth, so its depths in units of each baseline
// are in the inverse ratio.
std::optional<NoisyDifference> compareLengths(const BaselineEnd& from, const BaselineEnd& to) {
  std::vector<double> logRatios;
  auto other = to.depths->begin();
  for (const FeatureDepth& depth : *from.depths) {
    while (other != to.depths->end() && other->feature < depth.feature) ++other;
    if (other != to.depths->end() && other->feature == depth.feature) {
      logRatios.push_back(depth.logDepth - other->logDepth);
    }
  }
  if (logRatios.size() < kMinSharedFeatures) return std::nullopt;
  const double interquartileRange = quantile(logRatios, 0.75) - quantile(logRatios, 0.25);
  const double weight = static_cast<double>(logRatios.size()) / (1 + square(interquartileRange / kLengthTolerance));
  return NoisyDifference{{from.baseline, to.baseline, {median(logRatios), 0, 0}, weight}, kLengthTolerance};
}

std::vector<NoisyDifference> compareAllLengths(size_t photoCount, std::span<const Baseline> baselines) {
  std::vector<std::vector<BaselineEnd>> endsAt(photoCount);
  for (uint32_t i = 0; i < baselines.size(); ++i) {
    for (int side = 0; side < 2; ++side) endsAt[baselines[i].photos[side]].push_back({i, &baselines[i].depths[side]});
  }
  std::vector<std::vector<NoisyDifference>> ratios(photoCount);
  gpu::forEachTask(photoCount, [&](size_t photo) {
    std::vector<BaselineEnd>& ends = endsAt[photo];
    std::ranges::stable_sort(ends, std::greater{}, [](const BaselineEnd& end) { return end.depths->size(); });
    for (size_t i = 1; i < ends.size(); ++i) {
      for (size_t anchor = 0; anchor < std::min(i, kAnchorsPerPhoto); ++anchor) {
        if (const auto ratio = compareLengths(ends[anchor], ends[i])) ratios[photo].push_back(*ratio);
      }
    }
  });
  return gpu::joined(std::move(ratios));
}

}  // namespace

std::vector<std::optional<Vec3d>> averagePositions(size_t photoCount, std::span<const Baseline> baselines) {
  std::vector<std::optional<Vec3d>> centres(photoCount);
  if (baselines.empty()) return centres;
  const std::vector<NoisyDifference> ratios = compareAllLengths(photoCount, baselines);
  const std::vector<Vec3d> logLengths = averageDifferences(baselines.size(), ratios);
  DisjointSets comparable(baselines.size());
  for (const NoisyDifference& ratio : ratios) comparable.join(ratio.difference.from, ratio.difference.to);
  const uint32_t group = comparable.largest();

  std::vector<NoisyDifference> translations;
  for (uint32_t i = 0; i < baselines.size(); ++i) {
    if (comparable.rootOf(i) != group) continue;
    const Baseline& baseline = baselines[i];
    // The group's root baseline gets length 1, which fixes the scale of the gauge.
    const double length = exponential(logLengths[i].x - logLengths[group].x);
    translations.push_back({{baseline.photos[0], baseline.photos[1], baseline.direction * length, baseline.weight},
                            kLengthTolerance * length});
  }
  const std::vector<Vec3d> solved = averageDifferences(photoCount, translations);
  for (const NoisyDifference& translation : translations) {
    for (const uint32_t photo : {translation.difference.from, translation.difference.to})
      centres[photo] = solved[photo];
  }
  return centres;
}

}  // namespace resurface

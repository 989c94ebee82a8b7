#include "matching/pair_matching.h"

#include <iterator>

#include "matching/descriptor_matching.h"

namespace resurface {
namespace {

// Any seven matches fit some fundamental matrix, and among many a few more do by chance.
constexpr double kLeastInlierShare = 0.2;

MatchCriteria alongLines(const Mat3d& fundamental, double tolerance, const MatchOptions& options) {
  return {options.bandRatio, options.bandDistance, EpipolarBand{fundamental, tolerance}};
}

double toleranceOf(std::span<const Features> features, const ViewPair& pair, const MatchOptions& options) {
  return options.maxError * std::max(features[pair.first].pixelSize, features[pair.second].pixelSize);
}

bool verify(std::span<const Features> features, const std::vector<Match>& candidates, const MatchOptions& options,
            ViewPair& pair) {
  if (std::ssize(candidates) < options.minMatches) return false;
  std::vector<Correspondence> pixels;
  pixels.reserve(candidates.size());
  for (const Match& match : candidates) {
    pixels.push_back({features[pair.first].keypoints[match.first].position.as<double>(),
                      features[pair.second].keypoints[match.second].position.as<double>()});
  }
  const auto consensus =
      estimateFundamental(pixels, {toleranceOf(features, pair, options), 30, 2000, pair.first << 16U ^ pair.second});
  if (!consensus || std::ssize(consensus->inliers) < options.minMatches ||
      static_cast<double>(consensus->inliers.size()) < kLeastInlierShare * static_cast<double>(candidates.size())) {
    return false;
  }
  pair.fundamental = consensus->model;
  for (const uint32_t inlier : consensus->inliers) pair.matches.push_back(candidates[inlier]);
  return true;
}

// Runs match(pair) on every pair in parallel, and keeps those for which it returns true.
template <class MatchOne>
std::vector<ViewPair> keepMatched(std::span<const PhotoPair> pairs, const MatchOne& match, const Progress& progress) {
  std::vector<ViewPair> matched(pairs.size());
  gpu::forEachTask(
      pairs.size(),
      [&](size_t i) {
        ViewPair pair{pairs[i].first, pairs[i].second, {}, {}, {}};
        if (match(pair)) matched[i] = std::move(pair);
      },
      progress);
  std::erase_if(matched, [](const ViewPair& pair) { return pair.matches.empty() && pair.bandMatches.empty(); });
  return matched;
}

Features withoutDistortion(Features features, const Intrinsics& intrinsics) {
  if (!intrinsics.isDistorted()) return features;
  for (Keypoint& keypoint : features.keypoints) {
    keypoint.position = intrinsics.undistort(keypoint.position.as<double>()).as<float>();
  }
  return features;
}

}  // namespace

std::vector<ViewPair> matchPairs(Device device, std::span<const Features> features, std::span<const PhotoPair> pairs,
                                 const MatchOptions& options, const Progress& progress) {
  std::vector<MatchableFeatures> sets(features.size());
  gpu::forEachTask(sets.size(), [&](size_t i) { sets[i] = {device, features[i]}; });
  const auto match = [&](ViewPair& pair) {
    const MatchableFeatures& first = sets[pair.first];
    const MatchableFeatures& second = sets[pair.second];
    if (!verify(features, matchDescriptors(first, second, {options.ratio, 2, {}}), options, pair)) return false;
    const std::vector<Match> inBand =
        matchDescriptors(first, second, alongLines(pair.fundamental, toleranceOf(features, pair, options), options));
    std::ranges::set_difference(inBand, pair.matches, std::back_inserter(pair.bandMatches));
    return true;
  };
  return keepMatched(pairs, match, progress);
}

std::vector<ViewPair> matchPairsWithCameras(Device device, std::span<const Features> features,
                                            std::span<const PhotoPair> pairs, const SparseModel& model,
                                            const MatchOptions& options, const Progress& progress) {
  std::vector<MatchableFeatures> sets(features.size());
  gpu::forEachTask(sets.size(), [&](size_t i) {
    sets[i] = {device, withoutDistortion(features[i], model.intrinsicsOf(i))};
  });
  const auto match = [&](ViewPair& pair) {
    if (!model.isRegistered(pair.first) || !model.isRegistered(pair.second)) return false;
    pair.fundamental = fundamentalBetween(model.camera(pair.first), model.camera(pair.second));
    pair.bandMatches = matchDescriptors(sets[pair.first], sets[pair.second],
                                        alongLines(pair.fundamental, toleranceOf(features, pair, options), options));
    return std::ssize(pair.bandMatches) >= options.minMatches;
  };
  return keepMatched(pairs, match, progress);
}

}  // namespace resurface

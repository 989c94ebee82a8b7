#include "matching/pairs/pair_matching.h"

#include <iterator>
#include <set>

#include "geometry/solvers/epipolar_points.h"
#include "geometry/solvers/relative_pose.h"
#include "matching/descriptors/descriptor_matching.h"
#include "matching/pairs/still_matches.h"
#include "matching/tracks/tracks.h"

namespace resurface {
namespace {

// Any seven matches fit some fundamental matrix, and among many a few more do by chance.
constexpr double kMinVerifiedRatio = 0.2;
// A pair that does not overlap uses up every trial, so the upper bound sets its cost. Fewer trials would miss more
// pairs with a low inlier ratio.
constexpr int kMinVerificationTrials = 30;
constexpr int kMaxVerificationTrials = 2000;

double maxErrorInPixels(std::span<const Features> features, const ViewPair& pair, const MatchOptions& options) {
  return options.maxError * std::max(features[pair.first].pixelSize, features[pair.second].pixelSize);
}

// Guided matching: the search among the features near the epipolar lines of the pair's fundamental matrix.
std::vector<Match> matchGuided(std::span<const Features> features, const ViewPair& pair, const MatchableFeatures& first,
                               const MatchableFeatures& second, const MatchOptions& options) {
  const EpipolarBand band{pair.fundamental, maxErrorInPixels(features, pair, options)};
  return matchDescriptors(first, second, {options.bandRatio, options.bandDistance, band});
}

using LensPair = std::array<Intrinsics, 2>;

std::optional<RansacResult<Mat3d>> estimateEpipolarMatrix(std::span<const Correspondence> pixels,
                                                          const LensPair& lenses, RansacOptions options) {
  if (!lenses[0].isWide() && !lenses[1].isWide()) return estimateFundamental(pixels, options);
  std::vector<BearingPair> bearings;
  for (const auto& [first, second] : pixels) bearings.push_back({lenses[0].bearing(first), lenses[1].bearing(second)});
  options.threshold /= lesser(lenses[0].focal(), lenses[1].focal());
  auto consensus = estimateTwoViewPose(bearings, options);
  if (!consensus) return std::nullopt;
  return RansacResult<Mat3d>{epipolarMatrixOf(lenses[0], lenses[1], consensus->model.essential()),
                             std::move(consensus->inliers)};
}

// Geometric verification. On success, `pair` gets the fundamental matrix and its inliers.
bool verifyGeometry(std::span<const Features> features, const std::vector<Match>& candidates, const LensPair& lenses,
                    const MatchOptions& options, ViewPair& pair) {
  if (std::ssize(candidates) < options.minMatches) return false;
  std::vector<Correspondence> pixels;
  pixels.reserve(candidates.size());
  for (const Match& match : candidates) {
    pixels.push_back({features[pair.first].keypoints[match.first].position.as<double>(),
                      features[pair.second].keypoints[match.second].position.as<double>()});
  }
  const uint32_t seed = pair.first << 16U ^ pair.second;
  // Of few candidates most must be inliers, and then few trials find them. 6.9 is -ln(0.001).
  const double minRatio = static_cast<double>(options.minMatches) / static_cast<double>(candidates.size());
  const double enoughTrials = 6.9 * minRatio / square(square(square(minRatio)));
  const auto trials = static_cast<int>(clampTo(enoughTrials, kMinVerificationTrials, kMaxVerificationTrials));
  const auto consensus = estimateEpipolarMatrix(
      pixels, lenses, {maxErrorInPixels(features, pair, options), kMinVerificationTrials, trials, seed});
  if (!consensus || std::ssize(consensus->inliers) < options.minMatches ||
      static_cast<double>(consensus->inliers.size()) < kMinVerifiedRatio * static_cast<double>(candidates.size())) {
    return false;
  }
  pair.fundamental = consensus->model;
  for (const uint32_t inlier : consensus->inliers) pair.matches.push_back(candidates[inlier]);
  return true;
}

// Where many matches are still, the others are tried alone first; see still_matches.h.
bool verifyMovingPart(std::span<const Features> features, std::vector<Match> candidates, const LensPair& lenses,
                      const MatchOptions& options, ViewPair& pair) {
  const size_t still = std::erase_if(candidates, [&](const Match& match) {
    const Keypoint& first = features[pair.first].keypoints[match.first];
    const Keypoint& second = features[pair.second].keypoints[match.second];
    return isStill({first.position.as<double>(), second.position.as<double>()},
                   uncertaintyOf(first, features[pair.first]));
  });
  return 2 * still >= static_cast<size_t>(options.minMatches) &&
         verifyGeometry(features, candidates, lenses, options, pair);
}

// Runs match(pair, prepare(first), prepare(second)) on every pair in parallel, and keeps those for which it returns
// true. Pairs go in blocks, so that only a block's photos are prepared at a time.
template <class Prepare, class MatchOne>
std::vector<ViewPair> keepMatched(std::span<const PhotoPair> pairs, const Prepare& prepare, const MatchOne& match,
                                  const Progress& progress) {
  // A larger block holds more descriptors on the device; a smaller one uploads each photo's more often.
  constexpr size_t kBlock = 512;
  std::vector<ViewPair> matched(pairs.size());
  for (size_t start = 0; start < pairs.size(); start += kBlock) {
    const std::span<const PhotoPair> block = pairs.subspan(start, std::min(kBlock, pairs.size() - start));
    std::set<uint32_t> involved;
    for (const auto& [first, second] : block) involved.insert({first, second});
    const std::vector<uint32_t> photos(involved.begin(), involved.end());
    std::vector<MatchableFeatures> sets(photos.size());
    gpu::forEachTask(sets.size(), [&](size_t i) { sets[i] = prepare(photos[i]); });
    const auto setOf = [&](uint32_t photo) { return &sets[std::ranges::lower_bound(photos, photo) - photos.begin()]; };
    const auto matchOne = [&](size_t i) {
      ViewPair pair{block[i].first, block[i].second, {}, {}, {}};
      if (match(pair, *setOf(pair.first), *setOf(pair.second))) matched[start + i] = std::move(pair);
    };
    gpu::forEachTask(block.size(), matchOne, [&](size_t done, size_t /*total*/) {
      if (progress) progress(start + done, pairs.size());
    });
  }
  std::erase_if(matched, [](const ViewPair& pair) { return pair.matches.empty() && pair.bandMatches.empty(); });
  return matched;
}

}  // namespace

std::vector<ViewPair> matchPairs(Device device, std::span<const Features> features, std::span<const PhotoPair> pairs,
                                 const MatchOptions& options, const Progress& progress) {
  const SparseModel unknown{{Lens{}}, std::vector<Shot>(features.size()), {}};
  return matchPairsWithLenses(device, features, pairs, unknown, options, progress);
}

Intrinsics lensInMatching(const Lens& lens) {
  Intrinsics intrinsics = lens.intrinsics;
  if (!intrinsics.isWide() || lens.source != Lens::Source::Given) intrinsics.distortion = {};
  return intrinsics;
}

std::vector<ViewPair> matchPairsWithLenses(Device device, std::span<const Features> features,
                                           std::span<const PhotoPair> pairs, const SparseModel& start,
                                           const MatchOptions& options, const Progress& progress) {
  const auto lensOf = [&](size_t photo) { return lensInMatching(start.lenses[start.shots[photo].lens]); };
  const auto prepare = [&](size_t i) { return MatchableFeatures(device, features[i], lensOf(i)); };
  const auto match = [&](ViewPair& pair, const MatchableFeatures& first, const MatchableFeatures& second) {
    const LensPair lenses{lensOf(pair.first), lensOf(pair.second)};
    const std::vector<Match> candidates = matchDescriptors(first, second, {.ratio = options.ratio, .band = {}});
    if (!verifyMovingPart(features, candidates, lenses, options, pair) &&
        !verifyGeometry(features, candidates, lenses, options, pair))
      return false;
    const std::vector<Match> guided = matchGuided(features, pair, first, second, options);
    std::ranges::set_difference(guided, pair.matches, std::back_inserter(pair.bandMatches));
    return true;
  };
  return keepMatched(pairs, prepare, match, progress);
}

std::vector<ViewPair> matchPairsWithCameras(Device device, std::span<const Features> features,
                                            std::span<const PhotoPair> pairs, const SparseModel& model,
                                            const MatchOptions& options, const Progress& progress) {
  const auto prepare = [&](size_t i) { return MatchableFeatures(device, features[i], model.intrinsicsOf(i)); };
  const auto match = [&](ViewPair& pair, const MatchableFeatures& first, const MatchableFeatures& second) {
    if (!model.isRegistered(pair.first) || !model.isRegistered(pair.second)) return false;
    pair.fundamental = epipolarMatrixOf(model.camera(pair.first), model.camera(pair.second));
    pair.bandMatches = matchGuided(features, pair, first, second, options);
    return std::ssize(pair.bandMatches) >= options.minMatches;
  };
  return keepMatched(pairs, prepare, match, progress);
}

}  // namespace resurface

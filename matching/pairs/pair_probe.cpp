#include "matching/pairs/pair_probe.h"

#include "geometry/statistics.h"
#include "gpu/launch/launch.h"
#include "gpu/launch/tasks.h"
#include "matching/descriptors/retrieval.h"
#include "matching/pairs/still_matches.h"
#include "matching/tracks/tracks.h"

namespace resurface {
namespace {

// A match, with the similarity that its keypoints' scales and directions give, as a complex number.
struct LocalSimilarity {
  Vec2f from, to, factor;

  LocalSimilarity(const Keypoint& first, const Keypoint& second)
      : from(first.position),
        to(second.position),
        factor(Vec2f{dot(first.direction, second.direction),
                     first.direction.x * second.direction.y - first.direction.y * second.direction.x} *
               (second.scale / first.scale)) {}

  // Loosely, since perspective is no similarity. A keypoint that was found twice is no evidence.
  [[nodiscard]] bool agreesWith(const LocalSimilarity& other) const {
    constexpr float kTolerance = 0.3F;
    const Vec2f step = other.from - from;
    const Vec2f predicted{factor.x * step.x - factor.y * step.y, factor.y * step.x + factor.x * step.y};
    const Vec2f error = other.to - to - predicted;
    const Vec2f change = other.factor - factor;
    return dot(step, step) > 25 && dot(error, error) < square(kTolerance) * dot(predicted, predicted) &&
           dot(change, change) < square(kTolerance) * dot(factor, factor);
  }
};

int consistentAmong(const std::vector<LocalSimilarity>& matches) {
  constexpr size_t kMaxWitnesses = 100;
  constexpr int kMinWitnesses = 3;
  const std::vector<LocalSimilarity> witnesses = evenSample(matches, kMaxWitnesses);
  return static_cast<int>(std::ranges::count_if(matches, [&](const LocalSimilarity& match) {
    int agreeing = 0;
    return std::ranges::any_of(witnesses, [&](const LocalSimilarity& other) {
      return match.agreesWith(other) && ++agreeing == kMinWitnesses;
    });
  }));
}

int scoreOfMatches(const Features& first, const Features& second, std::span<const Match> matches) {
  std::vector<LocalSimilarity> moved;
  for (const Match& match : matches) {
    const Keypoint& from = first.keypoints[match.first];
    const Keypoint& to = second.keypoints[match.second];
    if (!isStill({from.position.as<double>(), to.position.as<double>()}, uncertaintyOf(from, first)))
      moved.emplace_back(from, to);
  }
  return consistentAmong(moved);
}

}  // namespace

PairProbe::PairProbe(Device device, std::span<const Features> features) : few_(features.size()), sets_(few_.size()) {
  gpu::forEachTask(few_.size(), [&](size_t i) { sets_[i] = {device, few_[i] = mostRepeatableOf(features[i])}; });
}

std::vector<int> PairProbe::scores(std::span<const PhotoPair> pairs) const {
  std::vector<int> found(pairs.size());
  constexpr size_t kPairsAtOnce = 6;
  gpu::detail::forEachRange(pairs.size(), kPairsAtOnce, [&](size_t begin, size_t end) {
    std::vector<std::array<const MatchableFeatures*, 2>> sets;
    for (size_t i = begin; i < end; ++i) sets.push_back({&sets_[pairs[i].first], &sets_[pairs[i].second]});
    const std::vector<std::vector<Match>> matches = matchDescriptors(sets, {});
    for (size_t i = begin; i < end; ++i)
      found[i] = scoreOfMatches(few_[pairs[i].first], few_[pairs[i].second], matches[i - begin]);
  });
  return found;
}

bool PairProbe::areDense(const PhotoPair& pair, int score) const {
  constexpr double kMinShare = 0.22;
  const size_t features = greater(few_[pair.first].keypoints.size(), few_[pair.second].keypoints.size());
  return score > greater(kMinShare * static_cast<double>(features), 5.0 * kStrong);
}

}  // namespace resurface

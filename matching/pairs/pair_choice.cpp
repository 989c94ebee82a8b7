#include "matching/pairs/pair_choice.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>

#include "matching/descriptors/retrieval.h"
#include "matching/pairs/pair_probe.h"

namespace resurface {
namespace {

// Per photo. Matching time grows with these counts; with too few, loops stay open or the view graph falls apart.
constexpr size_t kSimilarPartners = 8;
constexpr size_t kDistantPartners = 6;
// Probed, of which those are the best.
constexpr size_t kSimilarCandidates = 16;
constexpr size_t kDistantCandidates = 64;
constexpr size_t kSpatialPartners = 6;
// The longer steps give frames taken close together some baseline.
constexpr std::array<uint32_t, 5> kSequentialSteps{1, 2, 4, 8, 16};

// Halves a dense run of video frames again and again, while those left still share most of their view.
std::vector<uint32_t> keyframesOf(const PairProbe& probe, uint32_t count) {
  constexpr int kMaxHalvings = 3;
  std::vector<uint32_t> keyframes(count);
  std::iota(keyframes.begin(), keyframes.end(), 0);
  for (int halving = 0; halving < kMaxHalvings; ++halving) {
    std::vector<PhotoPair> skips;
    for (size_t i = 0; i + 2 < keyframes.size(); i += 2) skips.emplace_back(keyframes[i], keyframes[i + 2]);
    const std::vector<int> skipScores = probe.scores(skips);
    // The one between may be a stranger, where photos are not named in the order of shooting.
    std::vector<PhotoPair> steps;
    for (size_t i = 0; i < skips.size(); ++i) {
      if (probe.areDense(skips[i], skipScores[i])) steps.emplace_back(skips[i].first, keyframes[2 * i + 1]);
    }
    const std::vector<int> stepScores = probe.scores(steps);
    for (size_t i = 0; i < steps.size(); ++i) {
      if (probe.areDense(steps[i], stepScores[i])) std::erase(keyframes, steps[i].second);
    }
    if (steps.empty()) break;
  }
  return keyframes;
}

std::vector<uint32_t> spatialNeighbours(std::span<const std::optional<Vec3d>> positions,
                                        std::span<const uint32_t> keyframes, uint32_t photo) {
  std::vector<std::pair<double, uint32_t>> distances;
  for (const uint32_t other : keyframes) {
    if (other != photo && positions[other] && positions[photo])
      distances.emplace_back(norm(*positions[other] - *positions[photo]), other);
  }
  std::vector<uint32_t> nearest(std::min(kSpatialPartners, distances.size()));
  std::ranges::partial_sort(distances, distances.begin() + std::ssize(nearest));
  for (size_t i = 0; i < nearest.size(); ++i) nearest[i] = distances[i].second;
  return nearest;
}

// Image retrieval proposes partners, and a probe ranks them. A photo's most similar partners are mostly those taken
// just before and after it, so a second search among the rest finds the pairs that close loops and join groups.
class PartnerSearch {
 public:
  PartnerSearch(Device device, const PairProbe& probe, std::span<const uint32_t> keyframes)
      : retrieved_(probe.features().size()), probe_(probe), strongLinks_(retrieved_.size()) {
    std::vector<Features> features;
    for (const uint32_t photo : keyframes) features.push_back(probe.features()[photo]);
    const std::vector<std::vector<uint32_t>> similar = findSimilarPhotos(device, features, 4 * kDistantCandidates);
    for (size_t i = 0; i < keyframes.size(); ++i) {
      for (const uint32_t other : similar[i]) retrieved_[keyframes[i]].push_back(keyframes[other]);
    }
  }

  void addSimilar(std::set<PhotoPair>& pairs) {
    std::vector<std::vector<uint32_t>> candidates(retrieved_.size());
    for (size_t photo = 0; photo < candidates.size(); ++photo) {
      candidates[photo] = retrieved_[photo];
      candidates[photo].resize(std::min(candidates[photo].size(), kSimilarCandidates));
    }
    addBestOf(candidates, kSimilarPartners, 0, pairs);
    probeAll(pairs);
    for (const auto& [first, second] : pairs) {
      if (scores_.at({first, second}) < PairProbe::kStrong) continue;
      strongLinks_[first].push_back(second);
      strongLinks_[second].push_back(first);
    }
  }

  // Among the photos that are over two strong links away.
  void addDistant(std::set<PhotoPair>& pairs) {
    std::vector<std::vector<uint32_t>> candidates(retrieved_.size());
    for (uint32_t photo = 0; photo < candidates.size(); ++photo) {
      std::vector<bool> isNear(candidates.size());
      for (const uint32_t link : strongLinks_[photo]) {
        isNear[link] = true;
        for (const uint32_t next : strongLinks_[link]) isNear[next] = true;
      }
      for (const uint32_t other : retrieved_[photo]) {
        if (!isNear[other] && !pairs.contains(std::minmax(photo, other)) &&
            candidates[photo].size() < kDistantCandidates)
          candidates[photo].push_back(other);
      }
    }
    // Where retrieval's first few hold enough, the rest need no probe.
    std::vector<std::vector<uint32_t>> first = candidates;
    for (std::vector<uint32_t>& few : first) few.resize(std::min(few.size(), kSimilarCandidates));
    probeAll(pairsIn(first));
    for (uint32_t photo = 0; photo < candidates.size(); ++photo) {
      const auto isGood = [&](uint32_t other) {
        return scores_.at(std::minmax(photo, other)) >= PairProbe::kStrong / 2;
      };
      if (std::ranges::count_if(first[photo], isGood) >= 3) candidates[photo] = first[photo];
    }
    addBestOf(candidates, kDistantPartners, PairProbe::kWeak, pairs);
  }

 private:
  static std::set<PhotoPair> pairsIn(const std::vector<std::vector<uint32_t>>& candidates) {
    std::set<PhotoPair> all;
    for (uint32_t photo = 0; photo < candidates.size(); ++photo) {
      for (const uint32_t other : candidates[photo]) all.insert(std::minmax(photo, other));
    }
    return all;
  }

  void probeAll(const std::set<PhotoPair>& pairs) {
    std::vector<PhotoPair> unknown;
    std::ranges::copy_if(pairs, std::back_inserter(unknown),
                         [&](const PhotoPair& pair) { return !scores_.contains(pair); });
    const std::vector<int> found = probe_.scores(unknown);
    for (size_t i = 0; i < unknown.size(); ++i) scores_[unknown[i]] = found[i];
  }

  void addBestOf(std::vector<std::vector<uint32_t>>& candidates, size_t count, int minScore,
                 std::set<PhotoPair>& pairs) {
    probeAll(pairsIn(candidates));
    for (uint32_t photo = 0; photo < candidates.size(); ++photo) {
      const auto scoreOf = [&](uint32_t other) { return scores_.at(std::minmax(photo, other)); };
      std::ranges::stable_sort(candidates[photo], std::greater{}, scoreOf);
      for (const uint32_t other : std::span(candidates[photo]).first(std::min(count, candidates[photo].size()))) {
        if (scoreOf(other) >= minScore) pairs.insert(std::minmax(photo, other));
      }
    }
  }

  std::vector<std::vector<uint32_t>> retrieved_;
  const PairProbe& probe_;
  std::map<PhotoPair, int> scores_;
  std::vector<std::vector<uint32_t>> strongLinks_;
};

}  // namespace

std::vector<PhotoPair> choosePairs(Device device, std::span<const Features> features,
                                   std::span<const std::optional<Vec3d>> positions, int exhaustiveUpTo) {
  const auto count = static_cast<uint32_t>(features.size());
  std::set<PhotoPair> pairs;
  if (std::ssize(features) <= exhaustiveUpTo) {
    for (uint32_t photo = 0; photo < count; ++photo) {
      for (uint32_t other = 0; other < photo; ++other) pairs.emplace(other, photo);
    }
    return {pairs.begin(), pairs.end()};
  }
  const PairProbe probe(device, features);
  const std::vector<uint32_t> keyframes = keyframesOf(probe, count);
  for (size_t i = 0; i < keyframes.size(); ++i) {
    for (const uint32_t step : kSequentialSteps) {
      if (i + step < keyframes.size()) pairs.emplace(keyframes[i], keyframes[i + step]);
    }
    for (const uint32_t other : spatialNeighbours(positions, keyframes, keyframes[i]))
      pairs.insert(std::minmax(keyframes[i], other));
  }
  PartnerSearch search(device, probe, keyframes);
  search.addSimilar(pairs);
  search.addDistant(pairs);
  for (size_t i = 1; i < keyframes.size(); ++i) {
    for (uint32_t photo = keyframes[i - 1] + 1; photo < keyframes[i]; ++photo)
      pairs.insert({{keyframes[i - 1], photo}, {photo, keyframes[i]}});
  }
  return {pairs.begin(), pairs.end()};
}

}  // namespace resurface

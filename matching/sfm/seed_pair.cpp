#include "matching/sfm/seed_pair.h"

#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"
#include "matching/sfm/registration.h"

namespace resurface {
namespace {

// The photos between two on the spanning tree. A true pair's tracks mostly pass through them, and a repeated pattern's
// do not.
class TreePaths {
 public:
  TreePaths(size_t photoCount, std::span<const ViewPair* const> pairs, uint32_t root)
      : parents_(photoCount), depths_(photoCount) {
    const std::vector<std::vector<Link>> tree = spanningTree(photoCount, pairs, std::array{root});
    std::vector<uint32_t> reached{root};
    for (size_t i = 0; i < reached.size(); ++i) {
      for (const Link& link : tree[reached[i]]) {
        parents_[link.child] = link.parent;
        depths_[link.child] = depths_[link.parent] + 1;
        reached.push_back(link.child);
      }
    }
  }

  // The lowest share of the pair's tracks that any photo between them sees.
  [[nodiscard]] double continuityOf(const ViewPair& pair, const TrackSample& sample) const {
    const auto sharedWith = [&](const std::vector<uint32_t>& tracks, uint32_t photo) {
      std::vector<uint32_t> shared;
      std::ranges::set_intersection(tracks, sample.seenIn(photo), std::back_inserter(shared));
      return shared;
    };
    const std::vector<uint32_t> tracks = sharedWith(sample.seenIn(pair.first), pair.second);
    size_t fewest = tracks.size();
    for (uint32_t a = pair.first, b = pair.second; a != b;) {
      uint32_t& deeper = depths_[a] > depths_[b] ? a : b;
      deeper = parents_[deeper];
      fewest = lesser(fewest, sharedWith(tracks, deeper).size());
    }
    return (static_cast<double>(fewest) + 1) / (static_cast<double>(tracks.size()) + 1);
  }

 private:
  std::vector<uint32_t> parents_, depths_;
};

}  // namespace

std::optional<SeedPair> seedFrom(const SparseModel& lenses, const ViewGraph& graph, const ViewPair& pair) {
  constexpr size_t kRansacMatches = 200;
  constexpr double kMinParallax = radians(1);
  constexpr double kAmpleParallax = radians(8);
  const Intrinsics& first = lenses.intrinsicsOf(pair.first);
  const Intrinsics& second = lenses.intrinsicsOf(pair.second);
  std::vector<BearingPair> bearings;
  std::vector<double> uncertainties;
  for (const Match& match : evenSample(pair.matches, kRansacMatches)) {
    const Correspondence pixels = graph.pixelsOf(pair, match);
    bearings.push_back({first.bearing(pixels.first), second.bearing(pixels.second)});
    uncertainties.push_back(graph.features[pair.first][match.first].uncertainty / first.focal() / 2 +
                            graph.features[pair.second][match.second].uncertainty / second.focal() / 2);
  }
  if (bearings.size() < kMinObservations) return std::nullopt;
  const auto found =
      estimateTwoViewPose(bearings, {3 * median(uncertainties), 40, 300, pair.first << 16U ^ pair.second});
  if (!found) return std::nullopt;
  const double each = static_cast<double>(pair.matches.size()) / static_cast<double>(bearings.size());
  double withParallax = 0;
  double score = 0;
  for (const uint32_t i : found->inliers) {
    const double sineSquared =
        triangulateDepths(found->model, bearings[i].first.direction, bearings[i].second.direction).sineSquared;
    withParallax += sineSquared > square(kMinParallax) ? each : 0;
    score += each * lesser(sineSquared / square(kAmpleParallax), 1.0);
  }
  if (withParallax < kMinObservations) return std::nullopt;
  return SeedPair{&pair, found->model, score};
}

std::vector<SeedPair> findSeeds(const SparseModel& lenses, const ViewGraph& graph, const TrackSample& sample,
                                std::span<const uint32_t> photos) {
  constexpr size_t kStrongest = 16;
  constexpr size_t kOthers = 48;
  std::vector<const ViewPair*> pairs = sample.links().strongestFirst();
  std::erase_if(pairs, [&](const ViewPair* pair) {
    return !std::ranges::binary_search(photos, pair->first) || !std::ranges::binary_search(photos, pair->second);
  });
  // In a video the strongest pairs have no baseline.
  const auto others = pairs.begin() + static_cast<int64_t>(lesser(kStrongest, pairs.size()));
  std::vector<const ViewPair*> tried = evenSample(std::vector(others, pairs.end()), kOthers);
  tried.insert(tried.begin(), pairs.begin(), others);

  const TreePaths paths(lenses.shots.size(), pairs, photos[0]);
  std::vector<std::vector<SeedPair>> found(tried.size());
  gpu::forEachTask(tried.size(), [&](size_t i) {
    std::optional<SeedPair> seed = seedFrom(lenses, graph, *tried[i]);
    if (!seed) return;
    seed->score *= paths.continuityOf(*tried[i], sample);
    found[i].push_back(*seed);
  });
  std::vector<SeedPair> seeds = gpu::joined(std::move(found));
  std::ranges::stable_sort(seeds, std::greater{}, &SeedPair::score);
  return seeds;
}

}  // namespace resurface

#include "datasets/render/scene.h"
#include "features/filters/grey.h"
#include "features/keypoints/detect.h"
#include "geometry/statistics.h"
#include "matching/descriptors/descriptor_matching.h"
#include "matching/pairs/pair_matching.h"
#include "matching/pairs/redundant_pairs.h"
#include "matching/tracks/patch_alignment.h"
#include "matching/tracks/tracks.h"
#include "tests/support.h"

namespace resurface {
namespace {

// Noisy copies of a common pool, with values that reach the bound.
Features randomFeatures(uint32_t seed, uint32_t count, uint32_t dimensions) {
  Random random(seed);
  Features features{{}, count / 3, dimensions, {}};
  for (uint32_t i = 0; i < count; ++i) {
    Random pool(99, random.below(200));
    features.keypoints.push_back({Vec2d{random.uniform(0, 100), random.uniform(0, 100)}.as<float>(), {}, 2, 1});
    for (uint32_t k = 0; k < dimensions; ++k) {
      features.descriptors.push_back(
          static_cast<int8_t>(clampTo(pool.below(240) + random.below(30) - 135, -kDescriptorBound, kDescriptorBound)));
    }
  }
  return features;
}

std::vector<Match> matchPlainly(const Features& first, const Features& second, double rowsApart) {
  const auto rank = [&](const Features& own, uint32_t i, const Features& other) {
    std::vector<std::pair<int, uint32_t>> ranked;
    for (uint32_t j = 0; j < other.keypoints.size(); ++j) {
      if ((i < own.darkCount) != (j < other.darkCount)) continue;
      if (magnitude(own.keypoints[i].position.y - other.keypoints[j].position.y) >= rowsApart) continue;
      int distance = 0;
      for (size_t k = 0; k < own.dimensions; ++k)
        distance += square(own.descriptors[i * own.dimensions + k] - other.descriptors[j * own.dimensions + k]);
      ranked.emplace_back(distance, j);
    }
    std::ranges::sort(ranked);
    return ranked;
  };
  std::vector<Match> matches;
  for (uint32_t i = 0; i < first.keypoints.size(); ++i) {
    const auto ranked = rank(first, i, second);
    if (ranked.empty() || ranked[0].first > square(2 * kDescriptorLength)) continue;
    if (ranked.size() > 1 && ranked[0].first >= 0.8 * 0.8 * ranked[1].first) continue;
    if (rank(second, ranked[0].second, first)[0].second == i) matches.push_back({i, ranked[0].second});
  }
  return matches;
}

DEVICE_SUITE(Matching);

TEST_P(Matching, ManyPairsOfAnySizesAtOnceEqualAPlainSearch) {
  std::vector<Features> features;
  std::vector<MatchableFeatures> sets;
  for (const uint32_t count : {1, 7, 0, 33, 64, 129, 200, 2, 95}) {
    features.push_back(randomFeatures(features.size(), count, 64));
    sets.emplace_back(device(), features.back());
  }
  std::vector<std::array<const MatchableFeatures*, 2>> pairs;
  for (size_t i = 0; i < square(sets.size()); ++i) pairs.push_back({&sets[i / sets.size()], &sets[i % sets.size()]});
  const std::vector<std::vector<Match>> found = matchDescriptors(pairs, {});
  for (size_t i = 0; i < pairs.size(); ++i)
    EXPECT_EQ(found.at(i), matchPlainly(features[i / sets.size()], features[i % sets.size()], 1000)) << i;
}

TEST_P(Matching, EqualsAPlainSearch) {
  constexpr Mat3d kSameRow{{0, 0, 0}, {0, 0, -1}, {0, 1, 0}};
  for (const uint32_t dimensions : {64, 128}) {
    const Features first = randomFeatures(1, 333, dimensions);
    const Features second = randomFeatures(2, 410, dimensions);
    const std::vector<Match> anywhere = matchPlainly(first, second, 1000);
    const std::vector<Match> inBand = matchPlainly(first, second, 10);
    ASSERT_GT(anywhere.size(), 30U);
    ASSERT_GT(inBand.size(), 30U);
    EXPECT_EQ(matchDescriptors({device(), first}, {device(), second}, {}), anywhere);
    EXPECT_EQ(matchDescriptors({device(), first}, {device(), second}, {0.8, 2, EpipolarBand{kSameRow, 10}}), inBand);
    EXPECT_TRUE(matchDescriptors({device(), first}, {device(), randomFeatures(3, 0, dimensions)}, {}).empty());
  }
}

TEST_P(Matching, FindsTrueMatchesAndMoreAlongEpipolarLines) {
  const std::vector<Camera> orbit = scene::orbit(3, 400);
  const std::vector<Camera> cameras{orbit[0], orbit[2]};
  std::vector<Image<Rgb>> photos = renderAll(cameras);
  photos.push_back(scene::render(scene::orbit(20, 400)[0], 1));
  const std::vector<Features> features = detectFeatures(device(), photos, {.maxSize = 800});
  const auto trueShare = [&](const std::vector<Match>& matches) {
    const auto isTrue = [&](const Match& match) {
      const Vec2d pixel = features[0].keypoints[match.first].position.as<double>();
      const Vec3d point =
          cameras[0].pose.centre + cameras[0].ray(pixel) * scene::depthAt(cameras[0], pixel).value_or(1e3);
      return norm(*cameras[1].project(point) - features[1].keypoints[match.second].position.as<double>()) < 2;
    };
    return static_cast<double>(std::ranges::count_if(matches, isTrue)) / static_cast<double>(matches.size());
  };
  const std::vector<PhotoPair> all{{0, 1}, {0, 2}, {1, 2}};
  const std::vector<ViewPair> pairs = matchPairs(device(), features, all, {});
  ASSERT_EQ(pairs.size(), 1U);
  EXPECT_GT(pairs[0].matches.size(), 200U);
  EXPECT_GT(pairs[0].bandMatches.size(), pairs[0].matches.size() / 10);
  EXPECT_GT(trueShare(pairs[0].matches), 0.97);
  EXPECT_GT(trueShare(pairs[0].bandMatches), 0.8);

  const auto given = matchPairsWithCameras(device(), std::span(features).first(2), std::span(all).first(1),
                                           modelOfScene(cameras, 0), {});
  EXPECT_GT(given.at(0).bandMatches.size(), pairs[0].matches.size());
  EXPECT_GT(trueShare(given.at(0).bandMatches), 0.9);
}

TEST_P(Matching, RetrievalFindsNeighboursInAShuffledSet) {
  const std::vector<Camera> orbit = scene::orbit(60, 240);
  const auto viewOf = [](uint32_t photo) { return photo * 23 % 60; };  // no step in order lands on a neighbour
  std::vector<Camera> shuffled(60);
  for (uint32_t photo = 0; photo < 60; ++photo) shuffled[photo] = orbit[viewOf(photo)];
  const std::vector<Features> features = detectFeatures(device(), renderAll(shuffled), {.maxSize = 480});
  const std::vector<PhotoPair> pairs = choosePairs(device(), features, std::vector<std::optional<Vec3d>>(60), 50);
  const auto areNeighbours = [&](const PhotoPair& pair) {
    return (viewOf(pair.first) + 61 - viewOf(pair.second)) % 60 <= 2;
  };
  EXPECT_GE(std::ranges::count_if(pairs, areNeighbours), 58);
  EXPECT_LE(pairs.size(), 60U * 15);
}

TEST(Tracks, NeverHoldTwoFeaturesOfOnePhoto) {
  std::vector<std::vector<Observation>> features(3);
  for (uint32_t photo = 0; photo < 3; ++photo) features[photo] = {{photo, {0, 0}, 2, 1}, {photo, {1, 0}, 2, 1}};
  // The band match would join photo 0's second feature to a track that has its first.
  const std::vector<ViewPair> pairs{{0, 2, {}, {}, {{1, 0}}}, {0, 1, {}, {{0, 0}}, {}}, {1, 2, {}, {{0, 0}}, {}}};
  const std::vector<Track> tracks = buildTracks(features, pairs);
  ASSERT_EQ(tracks.size(), 1U);
  ASSERT_EQ(tracks[0].size(), 3U);
  EXPECT_EQ(tracks[0][0].pixel.x, 0);
}

TEST(PatchAlignment, ReachesATenthOfAPixel) {
  const std::vector<Camera> cameras = scene::orbit(3, 480);
  std::vector<Image<uint8_t>> photos;
  for (const Image<Rgb>& photo : renderAll(cameras)) photos.push_back(toGrey(photo));
  SparseModel model = modelOfScene(cameras, 100);
  Random random(4);
  for (SparsePoint& point : model.points) {
    point.position += randomVector(random, 0.004);
    for (Observation& seen : point.track)
      seen.pixel = seen.pixel + Vec2d{random.uniform(-0.6, 0.6), random.uniform(-0.6, 0.6)}.as<float>();
  }
  std::vector<double> errors;
  for (const Track& track : alignTracks(model, [&](size_t i) { return borrowed(photos[i]); })) {
    const Camera& first = cameras[track[0].photo];
    const Vec2d pixel = track[0].pixel.as<double>();
    const Vec3d point = first.pose.centre + first.ray(pixel) * scene::depthAt(first, pixel).value_or(1e3);
    errors.push_back(model.reprojectionError(point, track.back()));
  }
  ASSERT_GT(errors.size(), model.points.size() * 8 / 10);
  EXPECT_LT(median(errors), 0.1);
}

// Each photo has a window of one long list of features, so the overlap of two is known exactly.
TEST(RedundantPairs, AreLeftOutOnlyWhereStrongPairsLinkTheirPhotos) {
  constexpr uint32_t kPhotos = 30;
  std::vector<Features> features(kPhotos);
  for (uint32_t photo = 0; photo < kPhotos; ++photo) {
    features[photo].dimensions = 64;
    // The last ten show another place.
    for (uint32_t i = 0, first = 20 * photo + (photo < 20 ? 0 : 5000); i < 300; ++i) {
      Random random(first + i);
      features[photo].keypoints.push_back({Vec2<uint32_t>{i, 0}.as<float>(), {1, 0}, 2, 1});
      for (int k = 0; k < 64; ++k) features[photo].descriptors.push_back(static_cast<int8_t>(random.below(81) - 40));
    }
  }
  const std::vector<PhotoPair> all = choosePairs(Device::Cpu, features, {}, kPhotos);
  EXPECT_EQ(withoutRedundantPairs(Device::Cpu, features, all, {.partners = 0}), all);
  const std::vector<PhotoPair> kept = withoutRedundantPairs(Device::Cpu, features, all, {.partners = 4});
  const auto isKept = [&](uint32_t first, uint32_t second) {
    return std::ranges::binary_search(kept, PhotoPair{first, second});
  };
  EXPECT_TRUE(isKept(9, 10) && isKept(9, 11));
  EXPECT_FALSE(isKept(9, 12) || isKept(9, 15));
  EXPECT_TRUE(isKept(6, 13));  // four steps apart
  EXPECT_TRUE(isKept(9, 25));
}

}  // namespace
}  // namespace resurface

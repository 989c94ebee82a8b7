#include "geometry/model/view_clusters.h"

#include <numeric>

#include "tests/support.h"

namespace resurface {
namespace {

TEST(ViewClusters, PartAShuffledWalkIntoStretchesWithHelpersAtTheirEnds) {
  for (uint32_t seed = 0; seed < 4; ++seed) {
    Random random(seed);
    std::vector<uint32_t> photoAt(60 + random.below(100));
    std::iota(photoAt.begin(), photoAt.end(), 0);
    std::ranges::sort(photoAt, {}, [&](uint32_t photo) { return Random(seed, photo).bits(); });
    PhotoLists tracks;
    for (int i = 0; i < 20000; ++i) {
      const auto first = photoAt.begin() + random.below(photoAt.size() - 3);
      tracks.emplace_back(first, first + 4);
    }
    const size_t maximum = 16 + random.below(20);
    std::vector<int> timesTarget(photoAt.size());
    for (const auto& [targets, others] : clusterViews(overlapsOf(tracks, photoAt.size() + 1), maximum)) {
      EXPECT_LE(targets.size() + others.size(), maximum);
      EXPECT_GE(others.size(), 3U);
      std::vector<ptrdiff_t> places;
      for (const uint32_t photo : targets) {
        ++timesTarget.at(photo);
        places.push_back(std::ranges::find(photoAt, photo) - photoAt.begin());
      }
      EXPECT_LE(std::ranges::max(places) - std::ranges::min(places), std::ssize(targets) + 1) << seed;
    }
    EXPECT_THAT(timesTarget, testing::Each(1));
  }
}

}  // namespace
}  // namespace resurface

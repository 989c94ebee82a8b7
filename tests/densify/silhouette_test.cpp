#include "densify/subject/silhouette.h"

#include <gtest/gtest.h>

namespace resurface {
namespace {

constexpr int kSide = 1000;

// A block, black above and red below, before a wall that is black above and white below. Two slots in its left edge
// have no points: the upper is only too dark for stereo, and the lower is cut out.
TEST(Silhouette, APartWithoutPointsStaysUnlessTheBackgroundShowsThere) {
  const Camera camera{Intrinsics::centred(kSide, kSide, kSide), {}};
  Image<Rgb> photo(Device::Cpu, kSide, kSide);
  std::vector<Point> points;
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const bool isInBlock = x >= 300 && x < 700 && y >= 200 && y < 800;
      const bool isInSlot = x < 500 && (y / 50 == 6 || y / 50 == 13);
      const Rgb below = isInBlock && !isInSlot ? Rgb{200, 30, 30} : Rgb{240, 240, 240};
      photo.view()(x, y) = y < kSide / 2 ? Rgb{20, 20, 20} : below;
      if (isInBlock && !isInSlot)
        points.push_back({camera.unproject(Vec2<int>{x, y}.as<double>()).as<float>(), {}, 1.0F / kSide, 1, {}});
    }
  }
  const PhotoMask mask = cutSilhouette(photo, camera, points, {});
  for (int x = 320; x < 480; x += 20) {
    EXPECT_EQ(mask.view()(x, 325), 255) << x;
    EXPECT_EQ(mask.view()(x, 675), 0) << x;
  }
  EXPECT_EQ(mask.view()(280, 325), 0);
}

}  // namespace
}  // namespace resurface

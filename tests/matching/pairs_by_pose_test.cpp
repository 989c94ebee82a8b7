#include "matching/pairs/pairs_by_pose.h"

#include "geometry/camera/rotation.h"
#include "tests/support.h"

namespace resurface {
namespace {

TEST(PairsByPose, CloseALoopAndJoinNoPhotosThatFaceApart) {
  // Once round a circle, looking outwards.
  constexpr uint32_t kCount = 120;
  std::vector<Camera> cameras;
  for (uint32_t i = 0; i < kCount; ++i) {
    const Vec3d outward{std::cos(2 * kPi * i / kCount), std::sin(2 * kPi * i / kCount), 0};
    cameras.push_back(
        {Intrinsics::centred(640, 480, 500), {frameAlong(outward, cross(outward, {0, 0, 1})), outward * 2}});
  }
  const std::vector<PhotoPair> pairs = choosePairsByPose(cameras);
  EXPECT_THAT(pairs, testing::IsSupersetOf({PhotoPair{0, 1}, {60, 61}, {0, kCount - 1}}));
  EXPECT_LE(pairs.size(), 12 * kCount);
  for (const auto& [first, second] : pairs)
    EXPECT_LT(angleBetween(cameras[first].pose.rotation.z, cameras[second].pose.rotation.z), radians(66));
}

}  // namespace
}  // namespace resurface

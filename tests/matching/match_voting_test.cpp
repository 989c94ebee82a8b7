#include "matching/descriptors/match_voting.h"

#include "datasets/render/scene.h"
#include "tests/support.h"

namespace resurface {
namespace {

constexpr uint32_t kTrueMatches = 1000;

// Matches on a wavy wall, followed by as many false ones.
std::vector<Correspondence> wallMatches(const Camera& first, const Camera& second) {
  Random random(1);
  const auto anywhere = [&] { return Vec2d{random.uniform(0, 999), random.uniform(0, 749)}; };
  std::vector<Correspondence> matches;
  while (matches.size() < kTrueMatches) {
    const Vec2d pixel = anywhere();
    const double depth = 4 + 0.5 * std::sin(pixel.x / 150) * std::cos(pixel.y / 200);
    const Vec2d there = second.project(first.pose.centre + first.ray(pixel) * depth).value();
    matches.push_back({pixel, there + Vec2d{gaussian(random), gaussian(random)} * 0.3});
  }
  while (matches.size() < size_t{2} * kTrueMatches) matches.push_back({anywhere(), anywhere()});
  return matches;
}

void expectTrueMatchesOnly(const std::vector<uint32_t>& kept) {
  const auto right = std::ranges::count_if(kept, [](uint32_t i) { return i < kTrueMatches; });
  EXPECT_GT(right, 970);
  EXPECT_LT(std::ssize(kept) - right, 30);
}

DEVICE_SUITE(MatchVoting);

TEST_P(MatchVoting, RejectsFalseMatchesInFourDimensions) {
  const std::vector<Camera> cameras = scene::orbit(8, 1000);
  expectTrueMatchesOnly(voteForSmoothMatches(device(), wallMatches(cameras[0], cameras[1])));
  EXPECT_TRUE(voteForSmoothMatches(device(), {}).empty());
}

TEST_P(MatchVoting, FindsTheFundamentalMatrixInEight) {
  const std::vector<Camera> cameras = scene::orbit(8, 1000);
  const auto found = voteForFundamental(device(), wallMatches(cameras[0], cameras[1]), 1.5);
  ASSERT_TRUE(found);
  expectTrueMatchesOnly(found->inliers);
  // Points far from the wall fit too, so it is the cameras' geometry and not only the wall's.
  for (const double depth : {3.0, 6.0}) {
    const Vec2d pixel{200, 500};
    const Vec2d there = cameras[1].project(cameras[0].pose.centre + cameras[0].ray(pixel) * depth).value();
    EXPECT_LT(epipolarResidual(found->model, {pixel, there}).sampsonSquared(), 1);
  }
  EXPECT_FALSE(voteForFundamental(device(), {}, 1));
}

}  // namespace
}  // namespace resurface

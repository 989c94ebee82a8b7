#include "geometry/voting/morton_order.h"
#include "geometry/voting/point_voting.h"
#include "geometry/voting/vote_field_math.h"
#include "tests/shapes.h"

namespace resurface {
namespace {

TEST(StickVote, FollowsTheOsculatingCircle) {
  Random random(1);
  for (int i = 0; i < 500; ++i) {
    // A circle through the voter, with its centre on the voter's normal.
    const double radius = random.uniform(0.7, 20);
    const double arc = random.uniform(0.05, 1);
    const double turn = arc / radius;
    const Vec3d offset{radius * std::sin(turn), 0, radius * (1 - std::cos(turn))};
    const auto vote = kernels::stickVote<float>({0, 0, 1}, offset.as<float>());
    ASSERT_LT(norm(vote.normal.as<double>() - Vec3d{-std::sin(turn), 0, std::cos(turn)}), 1e-4);
    ASSERT_NEAR(vote.strength, std::exp(-(arc * arc + 0.1 / (radius * radius))), 0.003);
  }
  EXPECT_EQ(kernels::stickVote<float>({0, 0, 1}, {0.3F, 0, 0.4F}).strength, 0);
}

TEST(MortonKeys, HoldLevelAndCell) {
  Random random(2);
  for (int i = 0; i < 2000; ++i) {
    const int level = 1 + random.below(kFinestLevel);
    const Vec3i cell{random.below(1 << level), random.below(1 << level), random.below(1 << level)};
    const uint64_t key = cellKey(level, cell);
    const Vec3i found = coordinatesOf(key);
    ASSERT_EQ(levelOf(key), level);
    ASSERT_TRUE(found.x == cell.x && found.y == cell.y && found.z == cell.z);
    ASSERT_EQ(key >> 3U, cellKey(level - 1, cell / 2));
  }
}

DEVICE_SUITE(Voting);

TEST_P(Voting, DropsOutliersAndMendsNormalsAndPositions) {
  std::vector<Point> points = torusCloud([](double x) { return 0.015 + 0.007 * x; }, 0.3);
  const size_t inlierCount = points.size();
  Random random(3);
  for (size_t i = 0; i < inlierCount / 2; ++i) {
    points.push_back({randomVector(random, 1.5).as<float>(),
                      normalized(randomVector(random)).as<float>(),
                      0.015F,
                      0.015F * 0.015F,
                      {}});
  }
  struct Errors {
    double kept = 0, distance = 0, angle = 0, strays = 0;
  };
  const auto errorsOf = [](const std::vector<Point>& cloud) {
    Errors sums;
    for (const Point& point : cloud) {
      sums.strays += magnitude(distanceToTorus(point.position)) > 0.05 ? 1 : 0;
      if (point.colour.a == 0) continue;
      ++sums.kept;
      sums.distance += magnitude(distanceToTorus(point.position));
      sums.angle += angleBetween(point.normal, torusNormal(point.position));
    }
    return sums;
  };
  const Errors before = errorsOf(points);
  const Errors after = errorsOf(voteAmongPoints(upload(device(), points), {}).download());
  EXPECT_GT(after.kept, 0.99 * before.kept);
  EXPECT_LT(after.strays, 0.01 * before.strays);
  EXPECT_LT(after.distance, 0.6 * before.distance);
  EXPECT_LT(after.angle, 0.8 * before.angle);
}

TEST_P(Voting, ColoursFacesRedCreasesGreenAndCornersBlue) {
  Random random(4);
  std::vector<Point> points;
  for (const Vec3d& point : cubePoints(random, 6 * 80 * 80, 0)) {
    const Vec3d normal = Vec3d{std::trunc(point.x), std::trunc(point.y), std::trunc(point.z)} + point * 1e-3;
    points.push_back({point.as<float>(), normalized(normal).as<float>(), 0.05F, 0.025F * 0.025F, {}});
  }
  const std::vector<Point> coloured = colourBySaliency(upload(device(), points), {.sigma = 2.5}).points.download();
  ASSERT_EQ(coloured.size(), points.size());
  const auto colourNear = [&](const Vec3f& place) {
    return std::ranges::min(coloured, {}, [&](const Point& point) { return norm(point.position - place); }).colour;
  };
  const Rgba face = colourNear({1, 0, 0});
  const Rgba crease = colourNear({1, 1, 0});
  const Rgba corner = colourNear({1, 1, 1});
  EXPECT_TRUE(face.r > 200 && face.g < 5 && face.b < 5);
  EXPECT_TRUE(crease.g > crease.r && crease.g > 2 * crease.b);
  EXPECT_TRUE(corner.b > corner.r && corner.b > corner.g);
}

TEST_P(Voting, TakesEmptyAndCoincidentClouds) {
  EXPECT_TRUE(voteAmongPoints(PointCloud(device(), 0), {}).empty());
  const std::vector<Point> same(50, {{1, 2, 3}, {0, 0, 1}, 0.1F, 0.01F, {}});
  const std::vector<Point> voted = voteAmongPoints(upload(device(), same), {}).download();
  ASSERT_EQ(voted.size(), same.size());
  EXPECT_EQ(norm(voted[0].position - same[0].position), 0);
}

}  // namespace
}  // namespace resurface

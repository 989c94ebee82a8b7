#include "geometry/camera/rotation.h"
#include "geometry/frame/geodesy.h"
#include "geometry/solvers/polynomial.h"
#include "tests/support.h"

namespace resurface {
namespace {

TEST(Rotation, TurnsCounterClockwiseAboutItsAxis) {
  EXPECT_LT(norm(fromRotationVector({0, 0, kPi / 2}) * Vec3d{1, 0, 0} - Vec3d{0, 1, 0}), 1e-14);
}

TEST(Rotation, VectorsSurviveTheRoundTrip) {
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const Vec3d turn = normalized(randomVector(random)) * random.uniform(0, 3.14159);
    ASSERT_LT(norm(toRotationVector(fromRotationVector(turn)) - turn), 1e-12);
  }
}

TEST(Projection, SplitsWhateverItsFactor) {
  Random random(2);
  for (int i = 0; i < 500; ++i) {
    const Mat3d k{{random.uniform(300, 3000), 0.5, 310}, {0, random.uniform(300, 3000), 250}, {0, 0, 1}};
    const Pose pose{randomRotation(random), randomVector(random, 50)};
    const Mat3d left = k * pose.rotation * (random.uniform(0.001, 100) * (i % 2 == 0 ? 1 : -1));
    const auto [camera, skew] = splitProjection(left, -(left * pose.centre)).value();
    ASSERT_NEAR(camera.intrinsics.fx, k.x.x, 1e-8);
    ASSERT_NEAR(camera.intrinsics.fy, k.y.y, 1e-8);
    ASSERT_NEAR(camera.intrinsics.cx, 310, 1e-8);
    ASSERT_NEAR(skew, 0.5, 1e-8);
    ASSERT_LT(angleBetween(camera.pose.rotation, pose.rotation), 1e-12);
    ASSERT_LT(norm(camera.pose.centre - pose.centre), 1e-9);
  }
  EXPECT_FALSE(splitProjection({{1, 0, 0}, {0, 1, 0}, {0, 0, 0}}, {0, 0, 1}));
}

TEST(Distortion, FollowsOpenCvsFormulas) {
  const double x = 0.3;
  const double y = -0.4;
  const Vec2d ordinary = Distortion{0.1, -0.05, 0.01, 0.02, 0.03, 0.04, 0.05, 0.06}.apply({x, y});
  const double stretch = (1 + 0.1 / 4 - 0.05 / 16 + 0.03 / 64) / (1 + 0.04 / 4 + 0.05 / 16 + 0.06 / 64);
  EXPECT_NEAR(ordinary.x, x * stretch + 2 * 0.01 * x * y + 0.02 * (0.25 + 2 * x * x), 1e-15);
  EXPECT_NEAR(ordinary.y, y * stretch + 0.01 * (0.25 + 2 * y * y) + 2 * 0.02 * x * y, 1e-15);
  const double t = std::atan(0.5);
  const Distortion fisheye{.k1 = 0.1, .k4 = 0.2, .fisheye = true};
  EXPECT_NEAR(fisheye.apply({x, y}).x, x / 0.5 * (t + 0.1 * std::pow(t, 3) + 0.2 * std::pow(t, 9)), 1e-15);
}

TEST(Distortion, IsUndone) {
  Random random(3);
  for (int i = 0; i < 2000; ++i) {
    const Distortion lens{.k1 = random.uniform(-0.2, 0.2),
                          .k2 = random.uniform(0, 0.1),
                          .p1 = random.uniform(-0.01, 0.01),
                          .fisheye = i % 2 == 0};
    const Vec2d point{random.uniform(-0.6, 0.6), random.uniform(-0.5, 0.5)};
    ASSERT_LT(norm(lens.undo(lens.apply(point)) - point), 1e-9);
  }
}

TEST(Fisheye, ProjectsByItsFormulaAndBackAtAnyAngle) {
  Intrinsics lens = Intrinsics::centred(2001, 2001, 500);
  lens.distortion = {.k1 = -0.02, .k2 = 0.003, .fisheye = true};
  for (const double degrees : {0.0, 0.001, 30.0, 79.0, 85.0, 90.0, 110.0}) {
    const double t = radians(degrees);
    const Vec3d direction{0.6 * std::sin(t), -0.8 * std::sin(t), std::cos(t)};
    const double radius = 500 * (t - 0.02 * std::pow(t, 3) + 0.003 * std::pow(t, 5));
    const Vec2d pixel{1000 + 0.6 * radius, 1000 - 0.8 * radius};
    EXPECT_LT(norm(lens.project(direction * 7).value() - pixel), 1e-9) << degrees;
    EXPECT_LT(angleBetween(lens.unproject(pixel), direction), 1e-11) << degrees;
    EXPECT_NEAR(std::atan(norm(lens.toPlane(pixel))), lesser(t, radians(89)), 1e-6) << degrees;
  }
}

TEST(Lenses, SeeNothingBehindAFoldOrAnOrdinaryCamera) {
  const Vec3d behind{std::sin(radians(150)), 0, std::cos(radians(150))};
  Intrinsics lens = Intrinsics::centred(2000, 2000, 500);
  EXPECT_FALSE(lens.project(behind));
  lens.distortion = {.k1 = -0.1, .fisheye = true};
  EXPECT_FALSE(lens.project(behind));
}

TEST(Polynomial, FindsTheRootsItWasBuiltFrom) {
  Random random(4);
  for (int i = 0; i < 500; ++i) {
    std::vector<double> roots;
    Polynomial product{1, 0, 1};  // adds a complex pair
    for (double root = -9; std::ssize(roots) < i % 9;) {
      roots.push_back(root += random.uniform(0.1, 3));
      product = product * Polynomial{-root, 1};
    }
    ASSERT_THAT(product.realRoots(), testing::Pointwise(testing::DoubleNear(1e-6), roots));
  }
}

TEST(Geodesy, GivesTheKnownLengthsOfADegree) {
  // At 45 degrees, one of latitude is 111,132 m and one of longitude 78,847 m.
  const GeoPosition origin{45, 7, 0};
  EXPECT_LT(norm(toLocal(origin, {45.001, 7, 0}) - Vec3d{0, 111.132, 0}), 0.002);
  EXPECT_LT(norm(toLocal(origin, {45, 7.001, 0}) - Vec3d{78.847, 0, 0}), 0.002);
  EXPECT_LT(norm(toLocal(origin, {45, 7, 30}) - Vec3d{0, 0, 30}), 1e-6);
}

}  // namespace
}  // namespace resurface

#include "geometry/camera/rotation.h"
#include "geometry/solvers/five_point.h"
#include "geometry/solvers/relative_pose.h"
#include "geometry/solvers/resection.h"
#include "tests/support.h"

namespace resurface {
namespace {

Vec2d onPlane(const Vec3d& local) { return {local.x / local.z, local.y / local.z}; }

struct TwoViews {
  RelativePose pose;
  std::vector<Vec3d> points;
  std::vector<Correspondence> pairs;
};

// Every third pair is false if `withOutliers`.
TwoViews randomViews(uint32_t seed, int count, double noise, bool withOutliers) {
  Random random(seed);
  TwoViews views{{randomRotation(random, 0.4), normalized(randomVector(random))}, {}, {}};
  for (int i = 0; i < count; ++i) {
    const Vec3d point = randomVector(random, 2) + Vec3d{0, 0, 6};
    Vec2d second = onPlane(views.pose.rotation * point + views.pose.translation) +
                   Vec2d{gaussian(random), gaussian(random)} * noise;
    if (withOutliers && i % 3 == 0) second = {random.uniform(-0.5, 0.5), random.uniform(-0.5, 0.5)};
    views.points.push_back(point);
    views.pairs.push_back({onPlane(point), second});
  }
  return views;
}

void expectTrueInliers(const std::vector<uint32_t>& inliers) {
  const auto falseOnes = std::ranges::count_if(inliers, [](uint32_t i) { return i % 3 == 0; });
  EXPECT_LE(falseOnes, 6);
  EXPECT_GE(std::ssize(inliers) - falseOnes, 195);
}

TEST(FivePoint, OneSolutionIsTheTrueMatrix) {
  int solved = 0;
  for (uint32_t seed = 0; seed < 300; ++seed) {
    const TwoViews views = randomViews(seed, 5, 0, false);
    const Mat3d truth = views.pose.essential();
    std::array<Mat3d, 5> equations{};
    std::ranges::transform(views.pairs, equations.begin(), epipolarEquation);
    solved += std::ranges::any_of(essentialsFrom(equations), [&](const Mat3d& found) {
      const double cosine = (found * truth.transposed()).trace() / std::sqrt(2 * (found * found.transposed()).trace());
      return magnitude(cosine) > 1 - 1e-8;
    });
  }
  EXPECT_GE(solved, 294);  // a few samples are nearly degenerate
}

TEST(RelativePose, IsFoundAmongOutliers) {
  for (uint32_t seed = 0; seed < 30; ++seed) {
    const TwoViews views = randomViews(seed, 300, 3e-4, true);
    std::vector<BearingPair> bearings;
    for (const auto& [first, second] : views.pairs) bearings.push_back({{homogeneous(first)}, {homogeneous(second)}});
    const auto found = estimateTwoViewPose(bearings, {1e-3}).value();
    EXPECT_LT(angleBetween(found.model.rotation, views.pose.rotation), radians(0.3));
    EXPECT_LT(angleBetween(found.model.translation, views.pose.translation), radians(1));
    expectTrueInliers(found.inliers);
  }
}

TEST(Fundamental, IsFoundAmongOutliers) {
  const Intrinsics lens = Intrinsics::centred(2000, 1500, 1800);
  for (uint32_t seed = 0; seed < 30; ++seed) {
    TwoViews views = randomViews(seed, 300, 2e-4, true);
    for (Correspondence& pair : views.pairs) pair = {lens.toPixel(pair.first), lens.toPixel(pair.second)};
    const auto found = estimateFundamental(views.pairs, {1.5}).value();
    expectTrueInliers(found.inliers);
    const Mat3d truth =
        fundamentalBetween({lens, {}}, {lens, Pose::fromTranslation(views.pose.rotation, views.pose.translation)});
    for (const Vec3d& point : views.points) {
      const Correspondence exact{lens.toPixel(onPlane(point)),
                                 lens.toPixel(onPlane(views.pose.rotation * point + views.pose.translation))};
      ASSERT_LT(epipolarResidual(truth, exact).sampsonSquared(), 1e-12);
      ASSERT_LT(epipolarResidual(found.model, exact).sampsonSquared(), 1);
    }
  }
}

TEST(Resection, IsFoundAmongOutliers) {
  for (uint32_t seed = 0; seed < 30; ++seed) {
    const TwoViews views = randomViews(seed, 300, 3e-4, true);
    std::vector<PointBearing> observations(views.points.size());
    for (size_t i = 0; i < observations.size(); ++i)
      observations[i] = {views.points[i], {homogeneous(views.pairs[i].second)}};
    const auto found = estimateAbsolutePose(observations, {1.5e-3}).value();
    EXPECT_LT(angleBetween(found.model.rotation, views.pose.rotation), radians(0.05));
    EXPECT_LT(norm(found.model.translation() - views.pose.translation), 0.005);
    expectTrueInliers(found.inliers);
  }
}

TEST(PoseSolvers, UseWhatAFisheyeSeesBehindItself) {
  Intrinsics lens = Intrinsics::centred(2000, 2000, 400);
  lens.distortion = {.k1 = 0.01, .fisheye = true};
  for (uint32_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    const RelativePose truth{randomRotation(random, 0.2), normalized(randomVector(random))};
    const auto observed = [&](const Vec3d& local) {
      return lens.bearing(lens.project(local).value() + Vec2d{gaussian(random), gaussian(random)} * 0.2);
    };
    std::vector<BearingPair> pairs;
    std::vector<PointBearing> observations;
    while (pairs.size() < 300) {
      const Vec3d point = randomVector(random, 6);
      const Vec3d moved = truth.rotation * point + truth.translation;
      if (point.z > 0 || moved.z > 0 || norm(point) < 3 || moved.z < -0.7 * norm(moved)) continue;
      pairs.push_back({observed(point), observed(pairs.size() % 3 == 0 ? randomVector(random) : moved)});
      observations.push_back({point, pairs.back().second});
    }
    const auto relative = estimateTwoViewPose(pairs, {1 / lens.fx}).value();
    EXPECT_LT(angleBetween(relative.model.rotation, truth.rotation), radians(0.1));
    EXPECT_LT(angleBetween(relative.model.translation, truth.translation), radians(0.5));
    expectTrueInliers(relative.inliers);
    const auto absolute = estimateAbsolutePose(observations, {1 / lens.fx}).value();
    EXPECT_LT(angleBetween(absolute.model.rotation, truth.rotation), radians(0.05));
    EXPECT_LT(norm(absolute.model.translation() - truth.translation), 0.005);
    expectTrueInliers(absolute.inliers);
  }
}

}  // namespace
}  // namespace resurface

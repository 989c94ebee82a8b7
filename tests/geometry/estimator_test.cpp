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
    solved += std::ranges::any_of(solveFivePoint(views.pairs), [&](const Mat3d& found) {
      const double cosine = (found * truth.transposed()).trace() / std::sqrt(2 * (found * found.transposed()).trace());
      return magnitude(cosine) > 1 - 1e-8;
    });
  }
  EXPECT_GE(solved, 294);  // a few samples are nearly degenerate
}

TEST(RelativePose, IsFoundAmongOutliers) {
  for (uint32_t seed = 0; seed < 30; ++seed) {
    const TwoViews views = randomViews(seed, 300, 3e-4, true);
    const auto found = estimateRelativePose(views.pairs, {1e-3}).value();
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
    std::vector<PointSighting> sightings(views.points.size());
    for (size_t i = 0; i < sightings.size(); ++i) sightings[i] = {views.points[i], views.pairs[i].second};
    const auto found = estimatePose(sightings, {1.5e-3}).value();
    EXPECT_LT(angleBetween(found.model.rotation, views.pose.rotation), radians(0.05));
    EXPECT_LT(norm(found.model.translation() - views.pose.translation), 0.005);
    expectTrueInliers(found.inliers);
  }
}

}  // namespace
}  // namespace resurface

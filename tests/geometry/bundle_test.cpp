#include "datasets/render/scene.h"
#include "geometry/bundle/bundle_adjustment.h"
#include "geometry/frame/world_frame.h"
#include "tests/support.h"

namespace resurface {
namespace {

constexpr int kAllObservations = 100000;

std::vector<Camera> distortedOrbit() {
  std::vector<Camera> cameras = scene::orbit(10, 1000);
  for (Camera& camera : cameras) camera.intrinsics = {1000, 750, 1100, 1100, 505, 370, {-0.1, 0.02}};
  return cameras;
}

SparseModel roughModelOf(const std::vector<Camera>& cameras) {
  SparseModel model = modelOfScene(cameras, 100);
  model.lenses = {{Intrinsics::centred(1000, 750, 1040), Lens::Source::Guess}};
  Random random(5);
  for (Shot& shot : model.shots)
    shot = {0,
            Pose{randomRotation(random, 0.01) * shot.pose->rotation, shot.pose->centre + randomVector(random, 0.03)}};
  for (SparsePoint& point : model.points) point.position += randomVector(random, 0.02);
  return model;
}

TEST(BundleAdjustment, IteratesToWhereExactStepsComeOnAnyThreadCount) {
  SparseModel start = roughModelOf(distortedOrbit());
  start.lenses.push_back(start.lenses[0]);
  start.shots[3].lens = start.shots[4].lens = 1;
  Random random(8);
  for (SparsePoint& point : start.points) {
    for (Observation& seen : point.track)
      seen.pixel =
          seen.pixel + Vec2d{gaussian(random), gaussian(random)}.as<float>() * (random.below(30) == 0 ? 20 : 0.3F);
  }
  std::vector<CentrePrior> fixes;
  for (const Camera& camera : distortedOrbit())
    fixes.push_back(
        {static_cast<uint32_t>(fixes.size()), camera.pose.centre + randomVector(random, 0.01), {0.01, 0.01, 0.01}});
  const int threads = gpu::threadCount();
  const auto solved = [&](BundleSolver solver, int threadCount) {
    gpu::setThreadCount(threadCount);
    SparseModel model = start;
    for (const double lossScale : {30, 1})
      bundleAdjust(
          model,
          {.observationsPerPhoto = kAllObservations, .refinePrincipalPoint = true, .solver = {solver, 30, lossScale}});
    bundleAdjust(model, {.observationsPerPhoto = kAllObservations,
                         .refineFocalLength = false,
                         .centrePriors = fixes,
                         .solver = {solver, 50, 1, 1e-4, true}});
    gpu::setThreadCount(threads);
    return model;
  };
  const SparseModel exact = solved(BundleSolver::DenseSchur, 1);
  const SparseModel iterated = solved(BundleSolver::IterativeSchur, 1);
  EXPECT_NEAR(iterated.meanReprojectionError() / exact.meanReprojectionError(), 1, 0.002);
  EXPECT_NEAR(iterated.lenses[1].intrinsics.fx, exact.lenses[1].intrinsics.fx, 0.5);
  const SparseModel shared = solved(BundleSolver::IterativeSchur, 3);
  for (uint32_t photo = 0; photo < 10; ++photo) {
    EXPECT_LT(norm(iterated.camera(photo).pose.centre - exact.camera(photo).pose.centre), 3e-4);
    EXPECT_EQ(norm(iterated.camera(photo).pose.centre - shared.camera(photo).pose.centre), 0);
  }
}

TEST(BundleAdjustment, RecoversPosesAndTheLens) {
  const std::vector<Camera> cameras = distortedOrbit();
  SparseModel model = roughModelOf(cameras);
  for (const double lossScale : {30, 1})
    bundleAdjust(model, {.observationsPerPhoto = kAllObservations,
                         .refinePrincipalPoint = true,
                         .solver = {.maxIterations = 30, .lossScale = lossScale}});

  const Intrinsics& lens = model.lenses[0].intrinsics;
  EXPECT_LT(model.meanReprojectionError(), 0.01);
  EXPECT_LT(worstCentreError(model, cameras), 2e-4);
  EXPECT_NEAR(lens.fx, 1100, 0.5);
  // The prior keeps about a tenth of the way to the middle of the image.
  EXPECT_NEAR(lens.cx, 505, 0.75);
  EXPECT_NEAR(lens.cy, 370, 0.75);
  EXPECT_NEAR(lens.distortion.k1, -0.1, 0.003);
}

// Cameras far round a small subject: a longer lens from further away gives nearly the same photos.
TEST(BundleAdjustment, FollowsTheValleyOfTheFocalLength) {
  std::vector<Camera> cameras = scene::orbit(24, 640);
  for (Camera& camera : cameras) {
    camera.pose.centre = camera.pose.centre - camera.pose.rotation.z * (3 * norm(camera.pose.centre));
    camera.intrinsics = Intrinsics::centred(640, 480, 4 * camera.intrinsics.fx);
  }
  SparseModel model = modelOfScene(cameras, 60);
  const double focal = cameras[0].intrinsics.fx;
  model.lenses = {{Intrinsics::centred(640, 480, focal / 2), Lens::Source::Guess, {}, focal}};
  for (Shot& shot : model.shots)
    shot = {0, Pose{shot.pose->rotation, shot.pose->centre + shot.pose->rotation.z * (norm(shot.pose->centre) / 2)}};
  bundleAdjust(model, {.solver = {.lossScale = 8}});
  EXPECT_NEAR(model.lenses[0].intrinsics.fx / focal, 1, 0.01);
}

class EachBundleSolver : public testing::TestWithParam<BundleSolver> {
 protected:
  static BundleAdjustmentOptions thorough() {
    return {.observationsPerPhoto = kAllObservations, .solver = {GetParam(), 100, 30, 1e-9}};
  }
};
INSTANTIATE_TEST_SUITE_P(By, EachBundleSolver, testing::Values(BundleSolver::DenseSchur, BundleSolver::IterativeSchur),
                         [](const auto& test) { return test.index == 0 ? "Dense" : "Iterative"; });

TEST_P(EachBundleSolver, UsesAndKeepsEveryCoefficientOfAGivenLens) {
  for (const Distortion& distortion :
       {Distortion{-0.1, 0.02, 0.004, -0.003, 0.05}, Distortion{.k1 = 0.03, .k3 = 0.1, .fisheye = true}}) {
    std::vector<Camera> cameras = distortedOrbit();
    for (Camera& camera : cameras) camera.intrinsics.distortion = distortion;
    SparseModel model = roughModelOf(cameras);
    model.lenses = {{cameras[0].intrinsics, Lens::Source::Given}};
    model.lenses[0].intrinsics.distortion.k1 = 0;
    bundleAdjust(model, {.observationsPerPhoto = kAllObservations, .solver = {GetParam(), 30, 30}});
    bundleAdjust(model, {.observationsPerPhoto = kAllObservations, .solver = {GetParam(), 30, 1}});
    EXPECT_LT(model.meanReprojectionError(), 0.01);
    EXPECT_LT(worstCentreError(model, cameras), 2e-4);
    Distortion found = model.lenses[0].intrinsics.distortion;
    EXPECT_NEAR(std::exchange(found.k1, distortion.k1), distortion.k1, 0.003);
    EXPECT_NEAR(std::exchange(found.k2, distortion.k2), distortion.k2, 0.01);
    EXPECT_EQ(found, distortion);
  }
}

TEST_P(EachBundleSolver, HoldsWhatItIsToldToHold) {
  SparseModel model = roughModelOf(distortedOrbit());
  const Intrinsics before = model.lenses[0].intrinsics;
  BundleAdjustmentOptions options = thorough();
  options.refineFocalLength = options.refineDistortion = false;
  bundleAdjust(model, options);
  EXPECT_EQ(model.lenses[0].intrinsics, before);
}

TEST_P(EachBundleSolver, TakesItsScaleFromDistances) {
  const SparseModel truth = modelOfScene(scene::orbit(6, 640), 30);
  SparseModel model = truth;
  transform(model, {1.03, Mat3d::identity(), {}});
  std::ranges::reverse(model.points);  // priors go by id, not by index
  BundleAdjustmentOptions options = thorough();
  for (const auto& [first, second] : {std::pair(3U, 40U), {40U, 17U}})
    options.distancePriors.push_back(
        {first, second, norm(truth.points[first].position - truth.points[second].position), 1e-3});
  options.distancePriors.push_back({3, 9999, 1, 1});
  const BundleSummary summary = bundleAdjust(model, options);
  const auto baselineOf = [](const SparseModel& of) {
    return norm(of.camera(0).pose.centre - of.camera(5).pose.centre);
  };
  EXPECT_NEAR(baselineOf(model) / baselineOf(truth), 1, 1e-4);
  EXPECT_THAT(summary.missingPoints, ElementsAre(9999));
}

TEST_P(EachBundleSolver, TakesItsGaugeFromSurveyedPoints) {
  const SparseModel truth = modelOfScene(scene::orbit(6, 640), 30);
  SparseModel model = truth;
  Random random(3);
  transform(model, {1.02, randomRotation(random, 0.02), {0.03, -0.02, 0.01}});
  BundleAdjustmentOptions options = thorough();
  for (const uint32_t id : {0, 11, 22, 33, 44})
    options.pointPriors.push_back({id, truth.points[id].position, {1e-3, 1e-3, 1e-3}});
  bundleAdjust(model, options);
  for (uint32_t photo = 0; photo < 6; ++photo)
    EXPECT_LT(norm(model.camera(photo).pose.centre - truth.camera(photo).pose.centre), 1e-3);
}

TEST_P(EachBundleSolver, SumsUpWhatItDid) {
  SparseModel model = modelOfScene(scene::orbit(6, 640), 30);
  size_t observations = 0;
  for (const SparsePoint& point : model.points) observations += point.track.size();
  model.points[0].track[0].pixel.x += 2;  // four times its uncertainty
  SparseModel copy = model;
  const BundleSummary summary =
      bundleAdjust(model, {.observationsPerPhoto = kAllObservations, .solver = {GetParam(), 200}});
  EXPECT_EQ(summary.solver, GetParam());
  EXPECT_EQ(summary.observations, observations);
  EXPECT_NEAR(summary.initialCost, std::log(1 + 16) / 2, 1e-3);
  EXPECT_LT(summary.finalCost, summary.initialCost);
  EXPECT_TRUE(summary.converged);
  const BundleSummary cutShort =
      bundleAdjust(copy, {.observationsPerPhoto = kAllObservations, .solver = {GetParam(), 1, 1, 0}});
  EXPECT_EQ(cutShort.iterations, 1);
  EXPECT_FALSE(cutShort.converged);
  EXPECT_TRUE(model.isConverged);
  EXPECT_FALSE(copy.isConverged);
}

// The square of this prior's weight overflows, so the cost is finite but no step can be solved for.
TEST_P(EachBundleSolver, DoesNotTakeAStallForConvergence) {
  SparseModel model = roughModelOf(distortedOrbit());
  const CentrePrior exact{0, model.camera(0).pose.centre, {1e-200, 1e-200, 1e-200}};
  const BundleSummary summary = bundleAdjust(model, {.centrePriors = {exact}, .solver = {GetParam(), 1000}});
  EXPECT_FALSE(summary.converged);
  EXPECT_EQ(summary.finalCost, summary.initialCost);
  EXPECT_LT(summary.iterations, 20);
}

TEST(BundleAdjustment, FactorisesToTheSameBitsOnAnyThreadCount) {
  SparseModel start = modelOfScene(scene::orbit(60, 640), 8);
  Random random(4);
  for (SparsePoint& point : start.points) point.position += randomVector(random, 0.002);
  const int threads = gpu::threadCount();
  std::vector<std::vector<double>> results;
  for (const int count : {1, 3}) {
    gpu::setThreadCount(count);
    SparseModel model = start;
    const BundleSummary summary = bundleAdjust(model, {.solver = {.maxIterations = 2}});
    EXPECT_EQ(summary.solver, BundleSolver::DenseSchur);
    EXPECT_LT(summary.finalCost, summary.initialCost / 100);
    results.emplace_back();
    for (const SparsePoint& point : model.points) results.back().push_back(point.position.x);
  }
  gpu::setThreadCount(threads);
  EXPECT_EQ(results[0], results[1]);
}

}  // namespace
}  // namespace resurface

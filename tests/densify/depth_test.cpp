#include "datasets/render/scene.h"
#include "densify/depth/depth_maps.h"
#include "densify/depth/redundant_photos.h"
#include "densify/depth/resample.h"
#include "densify/depth/seeds.h"
#include "densify/fusion/fusion.h"
#include "geometry/camera/rotation.h"
#include "geometry/frame/world_frame.h"
#include "geometry/statistics.h"
#include "tests/support.h"

namespace resurface {
namespace {

DEVICE_SUITE(Depth);

TEST_P(Depth, MatchesTheRenderedSceneThroughADistortedLens) {
  std::vector<Camera> cameras = scene::orbit(5, 333);
  for (Camera& camera : cameras) camera.intrinsics.distortion.k1 = -0.1;
  const std::vector<DepthView> views = estimateDepth(device(), modelOfScene(cameras, 50), renderAll(cameras), {});
  ASSERT_EQ(views.size(), 5U);
  const DepthView& view = views[2];
  const Image<DepthPixel> map = view.depth.copyTo(Device::Cpu);
  std::vector<double> errors;
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      const std::optional<double> truth = scene::depthAt(view.camera, {1.0 * x, 1.0 * y});
      if (truth) errors.push_back(magnitude(map.view()(x, y).depth / *truth - 1));
    }
  }
  // A pixel of disparity between neighbours is about 1.6% of the depth.
  EXPECT_LT(median(errors), 0.001);
  EXPECT_LT(quantile(errors, 0.85), 0.005);

  const std::vector<Point> points = fuse(device(), views, {}).points.download();
  const auto isOff = [](const Point& point) {
    return magnitude(scene::distanceToSurface(point.position.as<double>())) > 2 * point.footprint;
  };
  EXPECT_LT(std::ranges::count_if(points, isOff), std::ssize(points) / 50);
  // Each piece of surface once, though five views see most of it.
  EXPECT_GT(points.size(), errors.size() * 8 / 10);
  EXPECT_LT(points.size(), errors.size() * 2);
}

TEST(ViewChoice, ASlowVideoGetsMapsAStepApartThatCoverEveryFrame) {
  std::vector<Camera> cameras;
  for (int degrees = 0; degrees < 360; ++degrees) {
    const auto [sine, cosine] = sineCosine(radians(degrees));
    const Vec3d centre{4 * sine, 4 * cosine, 1.5};
    cameras.push_back({Intrinsics::centred(100, 75, 110), {frameAlong(-centre, cross(-centre, {0, 0, 1})), centre}});
  }
  const SparseModel video = modelOfScene(cameras, 1);
  const std::vector<uint32_t> kept = photosWorthAMap(video, radians(4));
  // Frames are a degree apart as seen from the scene's middle. The step is measured from nearer points.
  for (size_t i = 1; i < kept.size(); ++i) {
    EXPECT_GE(kept[i] - kept[i - 1], 3U);
    EXPECT_LE(kept[i] - kept[i - 1], 8U);
  }
  EXPECT_GE(kept.size(), 45U);
  EXPECT_EQ(photosWorthAMap(video, 0).size(), 360U);
  // Sixty frames of one place would leave too few maps to confirm one another.
  EXPECT_EQ(photosWorthAMap(modelOfScene(std::span(cameras).first(60), 3), radians(4)).size(), 60U);
}

TEST(ViewChoice, APhotoThatLooksElsewhereFromOneSpotKeepsItsMap) {
  std::vector<Camera> cameras = scene::orbit(45, 100);
  for (const double degrees : {1, 15}) {
    cameras.push_back(cameras[0]);
    cameras.back().pose.rotation = fromRotationVector({0, radians(degrees), 0}) * cameras[0].pose.rotation;
  }
  const std::vector<uint32_t> kept = photosWorthAMap(modelOfScene(cameras, 5), radians(1));
  EXPECT_EQ(kept.size(), 46U);
  EXPECT_EQ(kept.back(), 46U);
}

TEST(ViewChoice, FindsTheSameNeighboursAmongManyPhotosAsAmongFew) {
  const SparseModel few = modelOfScene(scene::orbit(12, 333), 50);
  // Copies far apart, too many to try every photo for every other.
  SparseModel many;
  for (uint32_t copy = 0; copy < 20; ++copy) {
    SparseModel moved = few;
    transform(moved, {1, Mat3d::identity(), {0, 0, 1024.0 * copy}});
    for (SparsePoint& point : moved.points) {
      for (Observation& seen : point.track) seen.photo += many.shots.size();
    }
    many.lenses = few.lenses;
    std::ranges::copy(moved.shots, std::back_inserter(many.shots));
    std::ranges::copy(moved.points, std::back_inserter(many.points));
  }
  const std::vector<ViewPlan> expected = planViews(few, 333);
  const std::vector<ViewPlan> plans = planViews(many, 333);
  ASSERT_EQ(plans.size(), 240U);
  for (size_t view = 0; view < 12; ++view) {
    EXPECT_GT(expected[view].neighbours.size(), 3U);
    EXPECT_EQ(plans[view].neighbours, expected[view].neighbours);
  }
}

TEST_P(Depth, CornersAndBlobsGiveSeedsOnTheSurface) {
  std::vector<SeedView> views;
  for (const Camera& camera : scene::orbit(4, 256)) {
    const Image<Rgba> colour = undistort(scene::render(camera).copyTo(device()), camera.intrinsics, camera.intrinsics);
    views.push_back(findSeedPoints(camera, greyPyramid(colour, 1)[0]));
  }
  const std::vector<Vec3d> seeds =
      matchSeedPoints(views[1], std::array<const SeedView*, 3>{&views[0], &views[2], &views[3]});
  ASSERT_GT(seeds.size(), 100U);
  // A pixel of disparity is about 6 cm.
  const auto onSurface =
      std::ranges::count_if(seeds, [](const Vec3d& seed) { return magnitude(scene::distanceToSurface(seed)) < 0.06; });
  EXPECT_GT(onSurface, std::ssize(seeds) * 9 / 10);
}

TEST_P(Depth, ResamplingKeepsTheCameraTrue) {
  Camera camera = scene::orbit(1, 640)[0];
  camera.intrinsics.distortion.k1 = -0.15;
  const Camera target{denseIntrinsics(camera.intrinsics, 330), camera.pose};
  ASSERT_EQ(target.intrinsics.width, 320);
  const Image<Rgba> resampled =
      undistort(scene::render(camera).copyTo(device()), camera.intrinsics, target.intrinsics).copyTo(Device::Cpu);
  const Image<Rgb> direct = scene::render(target);
  double difference = 0;
  for (size_t i = 0; i < direct.pixels.size(); ++i)
    difference += magnitude(direct.pixels.data()[i].g - resampled.pixels.data()[i].g);
  EXPECT_LT(difference / static_cast<double>(direct.pixels.size()), 1.5);
}

}  // namespace
}  // namespace resurface

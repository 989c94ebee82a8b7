#include "matching/sfm/structure_from_motion.h"

#include "datasets/render/scene.h"
#include "features/keypoints/detect.h"
#include "geometry/camera/rotation.h"
#include "tests/matching/painted_box.h"
#include "tests/support.h"

namespace resurface {
namespace {

// Cameras with equal intrinsics share a lens, whose focal length is a guess unless `source` says otherwise.
SparseModel solve(const std::vector<Camera>& cameras, const std::vector<Image<Rgb>>& photos,
                  Lens::Source source = Lens::Source::Guess,
                  const FeatureOptions& featureOptions = {.count = 2000, .maxSize = 1000}) {
  SparseModel start;
  for (size_t i = 0; i < cameras.size(); ++i) {
    const Intrinsics& lens = cameras[i].intrinsics;
    if (i == 0 || lens != cameras[i - 1].intrinsics) {
      const double focal = source == Lens::Source::Guess ? 1.1 * lens.longerSide() : lens.fx * 1.02;
      start.lenses.push_back({Intrinsics::centred(lens.width, lens.height, focal), source});
    }
    start.shots.push_back({static_cast<uint32_t>(start.lenses.size() - 1), {}});
  }
  const std::vector<Features> features = detectFeatures(Device::Cpu, photos, featureOptions);
  const std::vector<std::optional<Vec3d>> noPlaces(photos.size());
  const auto pairs = matchPairs(Device::Cpu, features, choosePairs(Device::Cpu, features, noPlaces, 50), {});
  return estimateCameras(Device::Cpu, start, {photos, features, pairs, {}}, {}).model;
}

// The scene is about 3 m away, where a pixel is 6 mm.
void expectAllFound(const SparseModel& model, const std::vector<Camera>& cameras, double metres) {
  EXPECT_EQ(model.registeredPhotos().size(), cameras.size());
  EXPECT_LT(worstCentreError(model, cameras), metres);
}

TEST(StructureFromMotion, CalibratesADistortedLensFromNothing) {
  std::vector<Camera> cameras = scene::orbit(8, 480);
  for (Camera& camera : cameras) camera.intrinsics = {480, 360, 400, 400, 245, 176, {-0.12, 0.02}};
  const SparseModel model = solve(cameras, renderAll(cameras));
  expectAllFound(model, cameras, 0.002);
  const Intrinsics& lens = model.lenses[0].intrinsics;
  EXPECT_NEAR(lens.fx, 400, 2);
  EXPECT_NEAR(lens.cx, 245, 1.5);
  EXPECT_NEAR(lens.cy, 176, 1.5);
  EXPECT_NEAR(lens.distortion.k1, -0.12, 0.01);
  EXPECT_EQ(lens.distortion.p1, 0);  // no term that the photos do not call for
}

TEST(StructureFromMotion, WorksWithSift) {
  const std::vector<Camera> cameras = scene::orbit(5, 480);
  expectAllFound(solve(cameras, renderAll(cameras), Lens::Source::Exif, {"sift", 2000, 500}), cameras, 0.003);
}

TEST(StructureFromMotion, TakesTwoCamerasInOneSet) {
  std::vector<Camera> cameras = scene::orbit(8, 480);
  for (size_t i = 4; i < 8; ++i) cameras[i].intrinsics = Intrinsics::centred(360, 500, 700);
  const SparseModel model = solve(cameras, renderAll(cameras));
  expectAllFound(model, cameras, 0.005);
  EXPECT_NEAR(model.lenses[0].intrinsics.fx, 528, 5);
  EXPECT_NEAR(model.lenses[1].intrinsics.fx, 700, 7);
}

TEST(StructureFromMotion, WalksStraightForward) {
  std::vector<Camera> cameras(7, scene::orbit(1, 480)[0]);
  for (size_t i = 0; i < cameras.size(); ++i)
    cameras[i].pose.centre += cameras[i].pose.rotation.z * (0.15 * i + 0.02 * i * i);
  expectAllFound(solve(cameras, renderAll(cameras), Lens::Source::Exif), cameras, 0.005);
}

TEST(StructureFromMotion, FliesOverFlatGround) {
  std::vector<Camera> cameras;
  for (int i = 0; i < 8; ++i) {
    const Vec3d centre{0.3 * (i % 4) - 1.3, i < 4 ? -1.65 : -1.45, 1.1};
    cameras.push_back(
        {Intrinsics::centred(320, 240, 350), {frameAlong({0, 0, -1}, {i < 4 ? 1.0 : -1.0, 0, 0}), centre}});
  }
  const SparseModel model = solve(cameras, renderAll(cameras), Lens::Source::Exif);
  expectAllFound(model, cameras, 0.003);
  EXPECT_NEAR(model.lenses[0].intrinsics.fx, 350, 20);  // the photos leave it free, so it must stay near EXIF's
}

TEST(StructureFromMotion, PlacesPhotosTakenFromOneSpot) {
  std::vector<Camera> cameras = scene::orbit(4, 480);
  for (const double turn : {-0.15, 0.15}) {
    cameras.push_back(cameras[1]);
    cameras.back().pose.rotation = fromRotationVector({0, turn, 0}) * cameras[1].pose.rotation;
  }
  expectAllFound(solve(cameras, renderAll(cameras)), cameras, 0.003);
}

Camera standingAt(const Vec3d& centre, const Vec3d& forward, const Intrinsics& lens) {
  return {lens, {frameAlong(forward, cross(forward, Vec3d{0, 0, 1})), centre}};
}

TEST(StructureFromMotion, MapsARoomByTurningOnThreeSpots) {
  std::vector<Camera> cameras;
  for (const Vec3d& spot : {Vec3d{-0.5, -0.3, 0}, Vec3d{0.4, -0.2, 0.1}, Vec3d{0, 0.5, -0.1}}) {
    for (int step = 0; step < 10; ++step) {
      const double heading = radians(36) * step + spot.x;
      cameras.push_back(
          standingAt(spot, {std::cos(heading), std::sin(heading), spot.z}, Intrinsics::centred(320, 240, 230)));
    }
  }
  const auto paint = [](const Vec3d& point) { return mottlingAt(point, 0.3); };
  const SparseModel model = solve(cameras, photographBox(cameras, {3, 2.5, 1.3}, paint));
  expectAllFound(model, cameras, 0.005);
  EXPECT_NEAR(model.lenses.at(0).intrinsics.fx, 230, 1);
}

TEST(StructureFromMotion, DoesNotFoldARepeatedFacade) {
  constexpr double kPeriod = 2;
  std::vector<Camera> cameras;
  // In no order, and each nearly a whole number of periods from several others.
  for (int i = 0; i < 16; ++i) {
    const double along = 0.51 * (i * 7 % 16) - 4;
    cameras.push_back(standingAt({along, 0.1 * std::sin(along), 0}, {0.1 * std::cos(2 * along), 1, -0.1},
                                 Intrinsics::centred(320, 240, 280)));
  }
  // Two fifths of the wall are windows, all alike.
  const auto paint = [](Vec3d point) {
    const double within = point.x + 100 - kPeriod * std::floor((point.x + 100) / kPeriod);
    if (within < 1.3 && magnitude(point.z) < 0.8) point.x = within;
    return mottlingAt(point, 0.25);
  };
  expectAllFound(solve(cameras, photographBox(cameras, {20, 3, 1.2}, paint), Lens::Source::Exif), cameras, 0.01);
}

TEST(StructureFromMotion, KeepsAnOrdinaryLensOnANearlyStraightDrive) {
  std::vector<Camera> cameras(14);
  for (int i = 0; i < 14; ++i)
    cameras[i] = standingAt({0.007 * i * i, 0.7 * i - 25, 0}, {0.02 * i, 1, 0}, Intrinsics::centred(480, 160, 280));
  const auto paint = [](const Vec3d& point) { return mottlingAt(point, 0.8); };
  const SparseModel model = solve(cameras, photographBox(cameras, {4, 30, 1.6}, paint));
  expectAllFound(model, cameras, 0.03);
  const Intrinsics& lens = model.lenses.at(0).intrinsics;
  EXPECT_NEAR(lens.fx, 280, 8);
  EXPECT_EQ(lens.fy, lens.fx);
  EXPECT_LT(norm(Vec2d{lens.cx - 239.5, lens.cy - 79.5}), 3);
  EXPECT_FALSE(lens.isDistorted());
}

TEST(StructureFromMotion, PlacesTheFramesOfADenseVideoBetweenItsKeyframes) {
  std::vector<Camera> cameras(60);
  for (int i = 0; i < 60; ++i)
    cameras[i] = standingAt({0.03 * i - 1, 0, 0}, {0.3 - 0.01 * i, 1, -0.2}, Intrinsics::centred(240, 180, 200));
  const auto paint = [](const Vec3d& point) { return mottlingAt(point, 0.25); };
  const std::vector<Image<Rgb>> photos = photographBox(cameras, {2, 2.5, 1}, paint);
  const std::vector<Features> features = detectFeatures(Device::Cpu, photos, {.count = 1000, .maxSize = 500});
  const std::vector<PhotoPair> tried = choosePairs(Device::Cpu, features, std::vector<std::optional<Vec3d>>(60), 50);
  std::vector<int> partners(cameras.size());
  for (const auto& [first, second] : tried) {
    ++partners[first];
    ++partners[second];
  }
  EXPECT_GT(std::ranges::count(partners, 2), 20);
  const std::vector<ViewPair> pairs = matchPairs(Device::Cpu, features, tried, {});
  const SparseModel start{{{cameras[0].intrinsics, Lens::Source::Exif}}, std::vector<Shot>(60), {}};
  const auto [model, entries] = estimateCameras(Device::Cpu, start, {photos, features, pairs, {}}, {});
  expectAllFound(model, cameras, 0.005);
  EXPECT_EQ(std::ranges::count(entries, Entry::Seed, &PhotoEntry::entry), 2);
  EXPECT_EQ(std::ranges::count(entries, Entry::None, &PhotoEntry::entry), 0);
}

TEST(StructureFromMotion, KeepsTheLargestGroup) {
  const std::vector<Camera> cameras = scene::orbit(7, 400);
  std::vector<Image<Rgb>> photos;
  for (size_t i = 0; i < 7; ++i) photos.push_back(scene::render(cameras[i], i < 3 ? 1 : 0));
  const SparseModel model = solve(cameras, photos, Lens::Source::Exif);
  EXPECT_THAT(model.registeredPhotos(), ElementsAre(3, 4, 5, 6));
  EXPECT_LT(worstCentreError(model, cameras), 0.003);
}

TEST(StructureFromMotion, FindsAZoomThatNoTagRecords) {
  const std::vector<Camera> tagged = scene::orbit(8, 480);
  std::vector<Camera> cameras = tagged;
  for (size_t i = 4; i < 8; ++i) cameras[i].intrinsics = Intrinsics::centred(480, 360, 740);
  const SparseModel model = solve(tagged, renderAll(cameras));
  expectAllFound(model, cameras, 0.003);
  EXPECT_LE(model.lenses.size(), 3U);
  EXPECT_NEAR(model.intrinsicsOf(0).fx, 528, 5);
  EXPECT_NEAR(model.intrinsicsOf(7).fx, 740, 7);
}

TEST(StructureFromMotion, RecognisesAFisheyeOf190Degrees) {
  Intrinsics lens = Intrinsics::centred(640, 640, 320 / radians(95));
  lens.distortion.fisheye = true;
  std::vector<Camera> cameras;
  for (int i = 0; i < 11; ++i) {
    const Vec3d forward{0.4 - 0.08 * i, 1, -0.9};
    cameras.push_back(
        {lens, {frameAlong(forward, cross(forward, Vec3d{0, 0, 1})), {0.2 * i - 1, 0.004 * i * i - 1.5, 0.8}}});
  }
  const SparseModel model = solve(cameras, renderAll(cameras));
  expectAllFound(model, cameras, 0.002);  // 0.1% of the walk
  EXPECT_TRUE(model.lenses.at(0).intrinsics.distortion.fisheye);
  EXPECT_NEAR(model.lenses[0].intrinsics.fx, lens.fx, 2);
}

TEST(StructureFromMotion, IgnoresTheRoomBehindATurntable) {
  const std::vector<Camera> cameras = scene::orbit(6, 480);
  std::vector<Image<Rgb>> photos = renderAll(cameras);
  const Image<Rgb> room = scene::render(cameras[0], 1);
  for (Image<Rgb>& photo : photos) {
    for (int y = 0; y < photo.height; ++y) {
      for (int x = 0; x < photo.width; ++x) {
        if (norm(Vec2d{x - 240.0, y - 180.0}) > 150) photo.view()(x, y) = room.view()(x, y);
      }
    }
  }
  expectAllFound(solve(cameras, photos, Lens::Source::Exif), cameras, 0.02);
}

TEST(StructureFromMotion, FindsOblongPixelsAndTangentialDistortion) {
  std::vector<Camera> cameras = scene::orbit(8, 480);
  for (size_t i = 0; i < cameras.size(); ++i) {
    cameras[i].intrinsics = {480, 360, 450, 477, 239.5, 179.5, {-0.05, 0, 0.008, -0.006}};
    // Level photos alone would leave the aspect ratio nearly free.
    cameras[i].pose.rotation = fromRotationVector({0, 0, i % 2 == 0 ? 0.3 : -0.3}) * cameras[i].pose.rotation;
  }
  const SparseModel model = solve(cameras, renderAll(cameras));
  expectAllFound(model, cameras, 0.003);
  const Intrinsics& lens = model.intrinsicsOf(0);
  EXPECT_NEAR(lens.fy / lens.fx, 1.06, 0.003);
  EXPECT_NEAR(lens.distortion.p1, 0.008, 0.002);
  EXPECT_NEAR(lens.distortion.p2, -0.006, 0.002);
}

TEST(StructureFromMotion, BridgesGroupsThatNoTriedPairLinks) {
  const std::vector<Camera> cameras = scene::orbit(8, 400);
  const std::vector<Image<Rgb>> photos = renderAll(cameras);
  const SparseModel start{{{cameras[0].intrinsics, Lens::Source::Exif}}, std::vector<Shot>(8), {}};
  const std::vector<Features> features = detectFeatures(Device::Cpu, photos, {.count = 1500, .maxSize = 800});
  std::vector<PhotoPair> tried = choosePairs(Device::Cpu, features, std::vector<std::optional<Vec3d>>(8), 50);
  std::erase_if(tried, [](const PhotoPair& pair) { return pair.first < 3 && pair.second >= 3; });
  const std::vector<ViewPair> pairs = matchPairs(Device::Cpu, features, tried, {});
  EXPECT_THAT(
      estimateCameras(Device::Cpu, start, {photos, features, pairs, {}}, {.bridge = false}).model.registeredPhotos(),
      ElementsAre(3, 4, 5, 6, 7));
  expectAllFound(estimateCameras(Device::Cpu, start, {photos, features, pairs, {}}, {}).model, cameras, 0.005);
}

}  // namespace
}  // namespace resurface

#include "pipeline/alignment/rig.h"

#include <fmt/core.h>

#include "datasets/cameras/colmap_reader.h"
#include "datasets/photos/photo_file.h"
#include "datasets/render/scene.h"
#include "features/filters/grey.h"
#include "features/photos/frame_layout.h"
#include "geometry/bundle/bundle_adjustment.h"
#include "geometry/camera/rotation.h"
#include "resurface/run.h"
#include "tests/exif_writer.h"
#include "tests/matching/painted_box.h"
#include "tests/support.h"

namespace resurface {
namespace {

// Six frames of two cameras, the second of which is turned and lies aside. `shake` moves it anew in each frame.
std::vector<Camera> twoCameraWalk(double shake) {
  std::vector<Camera> cameras = scene::orbit(6, 400);
  Random random(3);
  for (size_t i = 0; i < 6; ++i) {
    Camera second = cameras[i];
    second.pose.centre += second.pose.rotation.transposed() * Vec3d{0.3, -0.2, 0.1} + randomVector(random, shake);
    second.pose.rotation = fromRotationVector({0.05, 0.1, 0.6}) * second.pose.rotation;
    cameras.push_back(second);
  }
  return cameras;
}

SparseModel noisyModelOf(std::span<const Camera> cameras) {
  SparseModel model = modelOfScene(cameras, 60);
  Random random(4);
  for (SparsePoint& point : model.points) {
    for (Observation& seen : point.track)
      seen.pixel = seen.pixel + (Vec2d{gaussian(random), gaussian(random)} * 0.2).as<float>();
  }
  return model;
}

TEST(Rig, IsAdjustedAsOneFromAStartThatIsOff) {
  const std::vector<Camera> truth = twoCameraWalk(0);
  SparseModel model = modelOfScene(truth, 60);
  Random random(5);
  for (uint32_t i = 0; i < 12; ++i) {
    Pose& pose = model.shots[i].pose.value();
    pose = {randomRotation(random, 0.02) * pose.rotation,
            pose.centre + randomVector(random, 0.03) + Vec3d{0, 0, i < 6 ? 0 : 0.05}};
    if (i >= 6) model.rig.push_back({i, i - 6, 0});
  }
  // Only a right Jacobian gets there in so few steps.
  bundleAdjust(model, {.refineDistortion = false,
                       .solver = {.kind = BundleSolver::DenseSchur, .maxIterations = 5, .lossScale = 1000}});
  EXPECT_LT(worstCentreError(model, truth), 1e-5);
}

TEST(Rig, StaysRigidUnderNoise) {
  SparseModel model = noisyModelOf(twoCameraWalk(0));
  for (uint32_t i = 0; i < 6; ++i) model.rig.push_back({i + 6, i, 0});
  bundleAdjust(model, {});
  const auto offsetIn = [&](size_t frame) {
    return model.camera(frame).pose.toCamera(model.camera(frame + 6).pose.centre);
  };
  for (size_t frame = 1; frame < 6; ++frame) EXPECT_LT(norm(offsetIn(frame) - offsetIn(0)), 1e-12);
}

TEST(Rig, IsProposedByNumbersOrderOrTimesAndAcceptedOnlyIfRigid) {
  const Scratch scratch;
  // The second camera's photo of frame k gets the number numbers[k], and none if that is 0.
  const auto linksOf = [&](double shake, const std::array<int, 6>& numbers, bool hasTimes) {
    SparseModel model = noisyModelOf(twoCameraWalk(shake));
    std::vector<DatasetPhoto> files;
    for (int i = 0; i < 12; ++i) {
      const int number = i < 6 ? i + 1 : numbers.at(i - 6);
      const std::string name = fmt::format("{}{}.jpg", i < 6 ? "a/left_" : (number == 0 ? "c/" : "b/right_"), number);
      ExifWriter tags;
      if (hasTimes)
        tags.text(EXIF_IFD_EXIF, EXIF_TAG_DATE_TIME_ORIGINAL, fmt::format("2020:05:01 12:00:{}{}", i % 6, i / 6));
      writeFile(scratch / name, tags.insertInto("\xFF\xD8"));
      files.push_back({scratch / name, name, {}, {}});
    }
    const std::vector<RigLink> links = findRigs(files, model, false);
    for (const RigLink& link : links) EXPECT_EQ(link.photo, link.reference + 6);
    return links.size();
  };
  EXPECT_EQ(linksOf(0, {1, 2, 0, 4, 5, 6}, false), 5U);
  EXPECT_EQ(linksOf(0, {3, 4, 5, 6, 7, 8}, false), 6U);
  EXPECT_EQ(linksOf(0, {11, 12, 0, 14, 15, 16}, true), 5U);
  EXPECT_EQ(linksOf(0.3, {1, 2, 3, 4, 5, 6}, true), 0U) << "two walks";
  EXPECT_EQ(linksOf(0.015, {1, 2, 3, 4, 5, 6}, true), 0U) << "nearly the same walk, which only the points tell";
}

TEST(Rig, IsReadFromColmapsFrames) {
  const Scratch scratch;
  writeFile(scratch / "cameras.txt", "1 PINHOLE 64 48 50 50 32 24\n2 PINHOLE 64 48 50 50 32 24\n");
  writeFile(scratch / "images.txt",
            "4 1 0 0 0 0 0 0 1 a.jpg\n\n5 1 0 0 0 1 0 0 2 b.jpg\n\n6 1 0 0 0 0 0 1 1 c.jpg\n\n");
  writeFile(scratch / "frames.txt",
            "7 1 1 0 0 0 0 0 0 3 CAMERA 1 4 IMU 1 6 CAMERA 2 5\n8 1 1 0 0 0 0 0 1 1 CAMERA 1 6\n");
  const std::vector<DatasetPhoto> photos = readColmapModel(scratch / ".");
  for (const int i : {0, 1}) {
    EXPECT_EQ(photos.at(i).rigSlot.value().frame, 7);
    EXPECT_EQ(photos.at(i).rigSlot.value().camera, i + 1);
  }
  EXPECT_FALSE(photos.at(2).rigSlot);
}

TEST(FolderLens, HoldsOnlyThePartsThatAreFixed) {
  const Scratch scratch;
  const std::vector<Camera> cameras = twoCameraWalk(0);
  const auto refined = [&](const std::string& fixed) {
    writeFile(scratch / "lens.txt", "RADIAL 400 300 450 203 148 0.02 0\n" + fixed);
    SparseModel model = modelOfScene(cameras, 60);
    model.lenses = {readLensFile(scratch / "lens.txt")};
    for (Shot& shot : model.shots) shot.lens = 0;
    bundleAdjust(model, {.refinePrincipalPoint = true});
    const Intrinsics& lens = model.lenses[0].intrinsics;
    return std::array{lens.fx == 450, lens.cx == 202.5, lens.distortion.k1 == 0.02};
  };
  EXPECT_THAT(refined(""), ElementsAre(false, false, false));
  EXPECT_THAT(refined("fixed focal"), ElementsAre(true, false, false));
  EXPECT_THAT(refined("fixed principal_point distortion"), ElementsAre(false, true, true));
  EXPECT_THAT(refined("fixed all"), ElementsAre(true, true, true));
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { refined("fixed zoom"); }), HasSubstr("zoom is not focal"));

  for (const char* name : {"in/a/1.jpg", "in/b/1.jpg"}) writeFile(scratch / name, "");
  writeFile(scratch / "in/b/lens.txt", "PINHOLE 4 3 5 5 2 1.5");
  const Dataset dataset = openDataset({scratch / "in", {}});
  EXPECT_FALSE(dataset.photos.at(0).lens);
  EXPECT_EQ(dataset.photos.at(1).lens.value().intrinsics.fx, 5);
}

Image<Rgb> sideBySide(std::span<const Image<Rgb>> two, bool inCircles) {
  const int width = two[0].width;
  Image<Rgb> frame(Device::Cpu, 2 * width, two[0].height);
  for (int y = 0; y < frame.height; ++y) {
    for (int x = 0; x < frame.width; ++x) {
      const bool isDark = inCircles && norm(Vec2d{x % width + 0.5, y + 0.5} * (2.0 / width) - Vec2d{1, 1}) > 1;
      frame.view()(x, y) = isDark ? Rgb{4, 4, 4} : two[x / width].view()(x % width, y);
    }
  }
  return frame;
}

TEST(FrameLayout, TellsAStereoPairFromTwoOtherPictures) {
  std::vector<Camera> cameras(2, scene::orbit(1, 240)[0]);
  cameras[1].pose.centre += cameras[1].pose.rotation.x * 0.1;
  EXPECT_EQ(layoutOf(toGrey(sideBySide(renderAll(cameras), false))), (FrameLayout{false, true}));
  cameras[1] = scene::orbit(5, 240)[4];
  EXPECT_EQ(layoutOf(toGrey(sideBySide(renderAll(cameras), false))), FrameLayout{});
}

TEST(DualFisheye, IsSplitIntoARig) {
  const Scratch scratch;
  Intrinsics lens = Intrinsics::centred(220, 220, 110 / radians(95));
  lens.distortion.fisheye = true;
  std::vector<Vec3d> centres;
  for (int i = 0; i < 5; ++i) {
    const Vec3d forward{std::sin(0.4 * i), std::cos(0.4 * i), 0};
    centres.push_back({0.25 * i - 0.5, 0.1 * (i % 3), 0.1 * (i % 2)});
    std::vector<Camera> two;
    for (const Vec3d way : {forward, -forward})
      two.push_back({lens, {frameAlong(way, cross(way, {0, 0, 1})), centres.back()}});
    const auto paint = [](const Vec3d& at) { return mottlingAt(at, 0.4); };
    writePhoto(scratch / fmt::format("in/{}.png", i), sideBySide(photographBox(two, {2, 2, 1.3}, paint), true));
  }
  const Reconstruction result = run(scratch / "in", scratch / "out", {.until = "sparse"});
  EXPECT_THAT(result.doubts(), testing::IsEmpty());
  const std::vector<PhotoCamera> found = result.cameras();
  ASSERT_EQ(found.size(), 10U);
  EXPECT_EQ(found[5].name, "front/0.jpg");
  EXPECT_THAT(readFile(scratch / "out/report.json"), HasSubstr("\"rig_frames\": 5"));
  std::vector<Vec3d> estimated;
  for (size_t i = 5; i < 10; ++i) estimated.push_back(found[i].camera.pose.centre);
  const Similarity toTruth = fitSimilarity(estimated, centres);
  for (size_t i = 0; i < 10; ++i) EXPECT_LT(norm(toTruth(found[i].camera.pose.centre) - centres[i % 5]), 0.01);
}

}  // namespace
}  // namespace resurface

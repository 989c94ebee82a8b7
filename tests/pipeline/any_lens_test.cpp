#include <fmt/core.h>

#include "datasets/photos/photo_file.h"
#include "features/photos/panorama.h"
#include "geometry/camera/rotation.h"
#include "resurface/reconstruction.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

// A walk between the solids, with the seam ahead.
std::vector<Camera> sphericalWalk() {
  std::vector<Camera> cameras;
  for (int i = 0; i < 6; ++i) {
    const Vec3d forward{0.1 * i, -1, 0};
    cameras.push_back(
        {Intrinsics::equirectangular(900, 450),
         {frameAlong(forward, cross(forward, Vec3d{0, 0, 1})), {0.14 * i - 0.3, 0.01 * i * i - 1.2, 0.7}}});
  }
  return cameras;
}

TEST(Panorama, IsRecognisedByItsSeam) {
  Camera camera = sphericalWalk()[0];
  EXPECT_TRUE(wrapsRound(scene::render(camera)));
  camera = scene::orbit(1, 900)[0];
  camera.intrinsics = Intrinsics::centred(900, 450, 1200);
  EXPECT_FALSE(wrapsRound(scene::render(camera)));
}

TEST_F(Run, TakesSphericalPhotosThroughEveryStageAndExport) {
  const std::vector<Camera> cameras = sphericalWalk();
  fs::create_directory(scratch_ / "round");
  for (size_t i = 0; i < cameras.size(); ++i)
    writePhoto(scratch_ / fmt::format("round/{}.jpg", i), scene::render(cameras[i]));
  request_.data.input = scratch_ / "round";
  request_.config.features = {.count = 3000, .maxSize = 1800};
  go();
  const Reconstruction result(scratch_ / "out");
  EXPECT_THAT(readFile(scratch_ / "out/sparse/cameras.txt"), HasSubstr("EQUIRECTANGULAR 900 450 900 450"));
  ASSERT_EQ(result.cameras().size(), cameras.size());

  // The first pose and the walk's length give the similarity to the truth.
  const auto [rotation, centre] = result.cameras()[0].camera.pose;
  const double scale =
      norm(cameras[5].pose.centre - cameras[0].pose.centre) / norm(result.cameras()[5].camera.pose.centre - centre);
  size_t ahead = 0;
  size_t behind = 0;
  const std::vector<Vec3d> vertices = result.mesh().vertices;
  for (const Vec3d& vertex : vertices) {
    const Vec3d local = rotation * (vertex - centre) * scale;
    const Vec3d world = cameras[0].pose.rotation.transposed() * local + cameras[0].pose.centre;
    if (magnitude(scene::distanceToSurface(world)) < 0.03) ++(local.z > 0 ? ahead : behind);
  }
  EXPECT_GT(ahead + behind, 0.85 * vertices.size());
  EXPECT_GT(lesser(ahead, behind), 0.15 * vertices.size());

  result.exportTo(scratch_ / "pinholes", {.format = "colmap", .undistort = true});
  EXPECT_THAT(readFile(scratch_ / "pinholes/sparse/0/cameras.txt"), testing::Not(HasSubstr("EQUIRECTANGULAR")));
  for (const char* view : {"0.jpg", "0-left.jpg", "0-right.jpg", "0-up.jpg", "0-down.jpg", "0-back.jpg"})
    EXPECT_TRUE(fs::exists(scratch_ / "pinholes/images" / view)) << view;

  // What it writes, it reads as given cameras.
  fs::copy(scratch_ / "out/sparse", scratch_ / "round/sparse");
  request_.data.output = scratch_ / "again";
  request_.until = "sparse";
  EXPECT_EQ(go().stage("ingest")->notes.figure("cameras_given"), 1);
  EXPECT_EQ(Reconstruction(scratch_ / "again").cameras()[0].camera.intrinsics, cameras[0].intrinsics);
}

TEST_F(Run, KnowsAFisheyeAndASphereByTheirTags) {
  if (runCommand({"exiftool", "-ver"}).status != 0) GTEST_SKIP() << "exiftool is not installed";
  const Path file = scratch_ / "in/visualize/00000000.jpg";
  const auto exifAfter = [&](const std::string& tag) {
    EXPECT_EQ(runCommand({"exiftool", "-q", "-overwrite_original", tag, file}).status, 0);
    return decodePhoto(readFile(file), file).exif;
  };
  EXPECT_FALSE(exifAfter("-LensModel=EF 24mm").isFisheye);
  EXPECT_TRUE(exifAfter("-LensModel=Samyang 8mm FISH-EYE").isFisheye);
  EXPECT_TRUE(exifAfter("-XMP-GPano:ProjectionType=equirectangular").isSpherical);
  exifAfter("-XMP-GPano:CroppedAreaImageWidthPixels=300");
  EXPECT_FALSE(exifAfter("-XMP-GPano:FullPanoWidthPixels=900").isSpherical);
}

}  // namespace
}  // namespace resurface

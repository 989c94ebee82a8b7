// tests/data/run-of-fd99df0.tar.xz holds a set of the built-in scene, and the folder that release fd99df0 made of it:
//   resurface render set --views 3 --width 128
//   resurface run set -o run --set features.count=200 --set depth.max_size=64 --set fuse.tile_points=1500
//       --set texture.max_size=64
// run-of-4b49000.tar.xz holds five photos of it, 160 pixels wide, and two folders of that release. Both have that mask,
// marks and a crop. run/ also has a photo left out, a turn by 90 degrees and that scale; surveyed/ stands on
// points.txt. In the first, run/masks/ hid the left 24 columns of the second photo, and its viewer then saved a scale
// of 2.5.
#include <regex>

#include "datasets/clouds/point_table.h"
#include "datasets/render/scene.h"
#include "geometry/statistics.h"
#include "pipeline/export/export.h"
#include "pipeline/inspect/inspection.h"
#include "resurface/reconstruction.h"
#include "tests/support.h"

namespace resurface {
namespace {

class ReleasedRun : public testing::Test {
 protected:
  explicit ReleasedRun(const std::string& release = "fd99df0") {
    const Path archive = Path(RESURFACE_SOURCE_DIR) / "tests/data" / ("run-of-" + release + ".tar.xz");
    EXPECT_EQ(runCommand({"tar", "-xJf", archive, "-C", scratch_ / ""}).status, 0);
    for (const char* file : {"run/report.json", "surveyed/report.json", "surveyed/options.toml"}) {
      if (!std::filesystem::exists(scratch_ / file)) continue;
      writeFile(scratch_ / file,
                std::regex_replace(readFile(scratch_ / file), std::regex("/tmp/fx/"), (scratch_ / "").string()));
    }
  }

  void expectEveryExport(const Path& folder, const testing::Matcher<std::string>& output) const {
    for (const std::string& format : exportFormatNames()) {
      if (format == "laz" && !std::filesystem::exists(programPath().parent_path() / "laszip")) continue;  // optional
      std::vector<std::string> words{"export", folder, scratch_ / format, "--format", format};
      if (format == "svg") words.insert(words.end(), {"--at", "5cm"});  // the scene is lower than a room
      const CommandResult result = runProgram(words);
      EXPECT_EQ(result.status, 0) << result.output;
      EXPECT_THAT(result.output, AllOf(output, testing::Not(HasSubstr("not in this result"))));
    }
    const Image<Rgb> mask = decodePhoto(readFile(scratch_ / "nerfstudio/masks/00000001.png")).pixels;
    EXPECT_EQ(mask.view()(23, 50).r, 0);
    EXPECT_EQ(mask.view()(24, 50).r, 255);
  }

  Scratch scratch_;
  Path folder_ = scratch_ / "run";
};

TEST_F(ReleasedRun, ExportsInEveryFormatWithItsScaleAndMasks) {
  expectEveryExport(folder_, HasSubstr("scaled by 2.5"));
  const auto [vertices, faces] = readPlyMesh(scratch_ / "ply");
  EXPECT_EQ(faces.size(), 1661U);
  EXPECT_NEAR(vertices.columns[0].values[0], 2.5 * readPlyMesh(folder_ / "mesh.ply").first.columns[0].values[0], 1e-5);
  EXPECT_TRUE(std::filesystem::exists(scratch_ / "pfm/00000002.pfm"));
}

TEST_F(ReleasedRun, ItsFrameComesFromItsFiguresAndNoneMayBeMissing) {
  const WorldFrame frame = RunFolder(folder_).worldFrame();
  EXPECT_EQ(frame.units, WorldFrame::Units::Given);
  EXPECT_EQ(frame.up.z, 1);
  writeFile(folder_ / "report.json", std::regex_replace(readFile(folder_ / "report.json"), std::regex("up_z"), "lost"));
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { static_cast<void>(RunFolder(folder_).worldFrame()); }),
              HasSubstr("up_z is missing"));
}

TEST_F(ReleasedRun, ItsStagesReadWhole) {
  Inspection inspection{RunFolder(folder_), {}};
  EXPECT_EQ(inspection.model().points.size(), 115U);
  EXPECT_EQ(inspection.model().points.back().id, 114U);
  EXPECT_EQ(inspection.fusedPoints().size(), 1528U);
  EXPECT_EQ(inspection.mesh().faces.download(), readPlyMesh(folder_ / "mesh.ply").second);
  const Held<Image<DepthPixel>> map = inspection.depthMap(0);
  const Camera camera{inspection.depthViews().at(0).camera.intrinsics, scene::orbit(3, 128)[0].pose};
  std::vector<double> errors;
  for (int y = 0; y < map->height; ++y) {
    for (int x = 0; x < map->width; ++x) {
      const std::optional<double> truth = scene::depthAt(camera, {1.0 * x, 1.0 * y});
      if (truth) errors.push_back(magnitude(map->view()(x, y).depth / *truth - 1));
    }
  }
  EXPECT_LT(median(errors), 0.02);
}

TEST_F(ReleasedRun, CanBeRunAgain) {
  const CommandResult result =
      runProgram({"run", scratch_ / "set", "-o", folder_, "--config", folder_ / "options.toml"});
  ASSERT_EQ(result.status, 0) << result.output;
  EXPECT_GT(readPlyMesh(folder_ / "mesh.ply").second.size(), 250U);
  EXPECT_NEAR(RunFolder(folder_).scale().factor, 2.5, 1e-6);
}

class SecondReleasedRun : public ReleasedRun {
 protected:
  SecondReleasedRun() : ReleasedRun("4b49000") {}

  // With none of the flags that the folder should remember.
  void expectTheSameModelAgain(const Path& folder) const {
    const Reconstruction before(folder);
    const std::vector<PhotoCamera> cameras = before.cameras();
    const size_t points = before.points().positions.size();
    const CommandResult result = runProgram({"run", scratch_ / "photos", "-o", folder, "--set", "features.count=300",
                                             "--set", "depth.max_size=64", "--until", "vote"});
    ASSERT_EQ(result.status, 0) << result.output;
    const Reconstruction after(folder);
    ASSERT_EQ(after.cameras().size(), cameras.size());
    for (size_t i = 0; i < cameras.size(); ++i)
      EXPECT_LT(norm(after.cameras()[i].camera.pose.centre - cameras[i].camera.pose.centre),
                0.02 * norm(cameras[i].camera.pose.centre));
    EXPECT_NEAR(static_cast<double>(after.points().positions.size()) / static_cast<double>(points), 1,
                0.3);  // without the crop, over twice
  }
};

TEST_F(SecondReleasedRun, KeepsItsMaskScaleAndEdits) {
  expectEveryExport(folder_, HasSubstr("scaled by 2.5"));
  EXPECT_EQ(readPlyMesh(scratch_ / "ply").second.size(), 700U);
  EXPECT_EQ(Inspection(RunFolder(folder_), {}).points().size(), 570U);
  expectTheSameModelAgain(folder_);
  EXPECT_NEAR(RunFolder(folder_).scale().factor, 2.5, 0.01);
  EXPECT_TRUE(readProjectRecord(folder_).value().anchor);
}

TEST_F(SecondReleasedRun, KeepsItsControlPointsAndItsCrop) {
  const Path folder = scratch_ / "surveyed";
  expectEveryExport(folder, testing::Not(HasSubstr("scaled by")));
  EXPECT_THAT(readFile(scratch_ / "las.json"), HasSubstr("EPSG:32631"));
  expectTheSameModelAgain(folder);
  EXPECT_EQ(RunFolder(folder).worldFrame().originFrom, WorldFrame::Evidence::ControlPoints);
}

TEST_F(SecondReleasedRun, IsNotReplacedByOtherPhotosOfTheSameNames) {
  ASSERT_EQ(runProgram({"render", scratch_ / "other", "--views", "5", "--width", "160", "--site"}).status, 0);
  EXPECT_THAT(runProgram({"run", scratch_ / "other/visualize", "-o", folder_}).output,
              HasSubstr("holds another project"));
}

}  // namespace
}  // namespace resurface

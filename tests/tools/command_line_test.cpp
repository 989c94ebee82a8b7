#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "datasets/photos/photo_file.h"
#include "datasets/render/scene.h"
#include "geometry/camera/rotation.h"
#include "tests/support.h"

namespace resurface {
namespace {

using testing::Not;

class CommandLine : public testing::Test {
 protected:
  CommandResult run(std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"run", scratch_ / "in", "-o", scratch_ / "out", "--set", "features.max_size=600"});
    return runProgram(more);
  }
  void addPhoto(const std::string& name, const Camera& camera, uint32_t pattern = 0) {
    writePhoto(scratch_ / "in" / name, scene::render(camera, pattern));
  }
  void render() { ASSERT_EQ(runProgram({"render", scratch_ / "in", "--views", "4", "--width", "280"}).status, 0); }

  static void expectFailure(const CommandResult& result, int status, const char* cause, const char* remedy) {
    EXPECT_EQ(result.status, status) << result.output;
    EXPECT_THAT(result.output, AllOf(HasSubstr(cause), HasSubstr(remedy)));
  }

  Scratch scratch_;
  const std::vector<Camera> cameras_ = scene::orbit(20, 280);
};

TEST_F(CommandLine, MissingOrEmptyFolder) {
  expectFailure(run(), 2, "in does not exist", "Give the folder");
  writeFile(scratch_ / "in/notes.txt", "");
  expectFailure(run(), 2, "holds no photos", "JPEG");
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "out"));
}

TEST_F(CommandLine, OnePhoto) {
  addPhoto("a.jpg", cameras_[0]);
  expectFailure(run(), 1, "a.jpg is the only usable photo", "add photos");
}

TEST_F(CommandLine, PhotosThatDoNotOverlap) {
  for (size_t i = 0; i < 3; ++i) addPhoto(fmt::format("{}.jpg", i), cameras_[8 * i], i);
  expectFailure(run(), 1, "no two of the 3 photos overlap", "two thirds");
}

TEST_F(CommandLine, ACameraTurningOnTheSpot) {
  for (int i = 0; i < 4; ++i) {
    Camera turned = cameras_[0];
    turned.pose.rotation = fromRotationVector({0, 0.1 * i, 0}) * turned.pose.rotation;
    addPhoto(fmt::format("{}.jpg", i), turned);
  }
  expectFailure(run(), 1, "taken from one spot", "Walk round");
}

TEST_F(CommandLine, TwoPhotosAreEnough) {
  addPhoto("a.jpg", cameras_[0]);
  addPhoto("b.jpg", cameras_[1]);
  const CommandResult result = run();
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.output, AllOf(HasSubstr("2 of 2 cameras"), HasSubstr("out/mesh.ply")));
}

TEST_F(CommandLine, BadUsage) {
  render();
  expectFailure(run({"--until", "lunch"}), 2, "lunch", "sparse");
  expectFailure(run({"--quality", "best"}), 2, "best", "preview");
  expectFailure(run({"--threads", "0"}), 2, "--threads", "1");
  expectFailure(run({"--until", "match", "--redo", "mesh"}), 2, "comes after", "Drop one");
  expectFailure(runProgram({"render", scratch_ / "in"}), 2, "not empty", "new folder");
  writeFile(scratch_ / "out", "a file");
  expectFailure(run(), 2, "cannot write", "Choose a folder");
}

TEST_F(CommandLine, AnotherToolsModelIsNotOverwritten) {
  render();
  writeFile(scratch_ / "out/sparse/cameras.txt", "theirs");
  expectFailure(run(), 2, "not made by resurface", "new or empty folder");
  EXPECT_EQ(readFile(scratch_ / "out/sparse/cameras.txt"), "theirs");
}

TEST_F(CommandLine, CudaNeverFallsBack) {
  render();
  expectFailure(runCommand({"env", "CUDA_VISIBLE_DEVICES=", programPath(), "run", scratch_ / "in", "-o",
                            scratch_ / "out", "--device", "cuda"}),
                3, "CUDA is not available", "--device cpu");
}

TEST_F(CommandLine, QualityCapsTheDepthMaps) {
  for (int i = 0; i < 2; ++i)
    addPhoto(fmt::format("{}.jpg", i), {Intrinsics::centred(1000, 200, 1100), cameras_[i].pose});
  ASSERT_EQ(run({"--quality", "preview", "--until", "depth"}).status, 0);
  EXPECT_EQ(nlohmann::json::parse(readFile(scratch_ / "out/report.json"))["stages"][5]["pixels"], 2 * 800 * 160);
}

TEST_F(CommandLine, HelpShowsTheCommonFlagsAndTheRestOnRequest) {
  const auto help = [](const char* flag) {
    const CommandResult result = runCommand({programPath(), "run", flag});
    EXPECT_EQ(result.status, 0) << flag;
    return result.output;
  };
  const std::string common = help("--help");
  EXPECT_THAT(common, AllOf(HasSubstr("--quality preview|normal|high"), HasSubstr("resurface run photos -o out"),
                            Not(HasSubstr("--partition")), Not(HasSubstr("mesh.cell"))));
  EXPECT_LE(std::ranges::count(common, '\n'), 45);
  EXPECT_THAT(help("--help-all"), AllOf(HasSubstr("--quality"), HasSubstr("--partition"), Not(HasSubstr("mesh.cell"))));
  EXPECT_THAT(help("--help-options"), HasSubstr("mesh.cell="));
}

TEST_F(CommandLine, BarsOnlyOnATerminal) {
  render();
  EXPECT_THAT(run({"--until", "features"}).output, AllOf(HasSubstr("features a photo"), Not(HasSubstr("\r"))));
  const std::string command = fmt::format("'{}' run '{}' -o '{}' --until features", programPath().string(),
                                          (scratch_ / "in").string(), (scratch_ / "tty").string());
  const CommandResult terminal = runCommand({"script", "-qec", command, "/dev/null"});
  if (terminal.status == 127) GTEST_SKIP() << "script is not installed";
  EXPECT_THAT(terminal.output, HasSubstr("\r\033[Kfeatures  ["));
}

TEST_F(CommandLine, ColmapAndPclOpenTheResults) {
  if (runCommand({"which", "colmap", "pcl_ply2pcd", "pcl_ply2obj"}).status != 0)
    GTEST_SKIP() << "colmap or pcl-tools is not installed";
  render();
  ASSERT_EQ(run({"--ignore-calibration"}).status, 0);
  const nlohmann::json stages = nlohmann::json::parse(readFile(scratch_ / "out/report.json"))["stages"];
  EXPECT_THAT(runCommand({"colmap", "model_analyzer", "--path", scratch_ / "out/sparse"}).output,
              AllOf(HasSubstr("Registered images: 4"), HasSubstr("Points: " + stages[4]["points"].dump())));
  EXPECT_THAT(
      runCommand({"pcl_ply2pcd", scratch_ / "out/points.ply", scratch_ / "points.pcd"}).output,
      AllOf(HasSubstr(stages[7]["points"].dump() + " points"), HasSubstr("x y z normal_x normal_y normal_z rgb")));
  runCommand({"pcl_ply2obj", scratch_ / "out/mesh.ply", scratch_ / "mesh.obj"});
  EXPECT_EQ(std::ranges::count(readFile(scratch_ / "mesh.obj"), 'f'), stages[8]["faces"]);
}

}  // namespace
}  // namespace resurface

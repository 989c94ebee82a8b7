// tests/data/run-of-fd99df0.tar.xz holds a set of the built-in scene, and the folder that release fd99df0 made of it:
//   resurface render set --views 3 --width 128
//   resurface run set -o run --set features.count=200 --set depth.max_size=64 --set fuse.tile_points=1500
//       --set texture.max_size=64
#include <regex>

#include "datasets/clouds/point_table.h"
#include "datasets/render/scene.h"
#include "geometry/statistics.h"
#include "pipeline/inspect/inspection.h"
#include "tests/support.h"

namespace resurface {
namespace {

class ReleasedRun : public testing::Test {
 protected:
  ReleasedRun() {
    const Path archive = Path(RESURFACE_SOURCE_DIR) / "tests/data/run-of-fd99df0.tar.xz";
    EXPECT_EQ(runCommand({"tar", "-xJf", archive, "-C", scratch_ / ""}).status, 0);
    writeFile(folder_ / "report.json", std::regex_replace(readFile(folder_ / "report.json"),
                                                          std::regex("file:[^\"]*/set/"), urlOf(scratch_ / "set/")));
  }

  Scratch scratch_;
  Path folder_ = scratch_ / "run";
};

TEST_F(ReleasedRun, StillExports) {
  for (const auto& [name, format] : std::vector<std::array<std::string, 2>>{
           {"mesh.ply", "ply"}, {"model.obj", "obj"}, {"depths", "pfm"}, {"cameras", "colmap"}}) {
    const CommandResult result = runProgram({"export", folder_, scratch_ / name, "--format", format});
    EXPECT_EQ(result.status, 0) << result.output;
  }
  EXPECT_EQ(readPlyMesh(scratch_ / "mesh.ply").second.size(), 1863U);
  EXPECT_TRUE(std::filesystem::exists(scratch_ / "depths/00000002.pfm"));
}

TEST_F(ReleasedRun, ItsStagesReadWhole) {
  Inspection inspection{RunFolder(folder_), {}};
  EXPECT_EQ(inspection.model().points.size(), 119U);
  EXPECT_EQ(inspection.fusedPoints().size(), 1752U);
  EXPECT_EQ(inspection.mesh().faces.download(), readPlyMesh(folder_ / "mesh.ply").second);
  const Held<Image<DepthPixel>> map = inspection.depthMap(1);
  const Camera camera{inspection.depthViews().at(1).camera.intrinsics, scene::orbit(3, 128)[1].pose};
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
  EXPECT_GT(readPlyMesh(folder_ / "mesh.ply").second.size(), 500U);
}

}  // namespace
}  // namespace resurface

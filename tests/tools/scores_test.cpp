// The measures of tools/bench/quality, on cases whose answer is plain.
#include "datasets/clouds/ply.h"
#include "datasets/render/scene.h"
#include "tests/support.h"
#include "tools/bench/quality/holdout.h"
#include "tools/bench/quality/truth.h"

namespace resurface {
namespace {

TEST(Scores, ARampAgainstAFloor) {
  const auto rampTo = [](float height) {
    return HostMesh{{{{0, 0, 0}, {}}, {{1, 0, height}, {}}, {{1, 1, height}, {}}, {{0, 1, 0}, {}}},
                    {{0, 1, 2}, {0, 2, 3}}};
  };
  const Scratch truth;
  writePly(truth / "surface.ply", Mesh{upload(Device::Cpu, rampTo(0).vertices), upload(Device::Cpu, rampTo(0).faces)});
  std::string seen = "\x93NUMPY\x01.. {'descr': '<f4', 'fortran_order': False, 'shape': (100, 3), }\n";
  for (int i = 0; i < 100; ++i) appendPacked(seen, (static_cast<float>(i) + 0.5F) / 200, 0.5F, 0.0F);
  writeFile(truth / "seen.npy", seen);
  writeFile(truth / "tolerances_mm.txt", "5 20\n");
  // It rises by 50 mm, and only the half of the floor below its lower end is seen.
  const bench::TruthScore score = bench::scoreAgainstTruth(rampTo(0.05F), truth / "");
  ASSERT_EQ(score.tolerances.size(), 2U);
  EXPECT_NEAR(score.tolerances[0].precision, 10, 0.3);
  EXPECT_NEAR(score.tolerances[0].recall, 20, 0.3);
  EXPECT_NEAR(score.tolerances[1].f(), 2 * 40 * 80 / 120.0, 0.5);
  EXPECT_NEAR(radians(score.normalError.value()), std::atan(0.05), 1e-4);
}

TEST(Scores, APhotoLeftOutIsExplainedOnlyByAMeshInTheRightPlace) {
  const Scratch scratch;
  scene::writeSet(scratch / "set", scene::orbit(6, 300));
  RunRequest request;
  request.data = {scratch / "set", scratch / "work"};
  request.config.features.count = 1000;
  Console silent(nullptr);
  HostMesh mesh = bench::readMesh(bench::meshWithoutSomePhotos(request, silent));
  EXPECT_FALSE(std::filesystem::exists(scratch / "work/kept/images/00000003.jpg"));
  EXPECT_GT(bench::scoreOnPhotosLeftOut(mesh, scratch / "work").explained, 70);
  for (Vertex& vertex : mesh.vertices) vertex.position.z += 0.3F;
  const bench::HoldoutScore lifted = bench::scoreOnPhotosLeftOut(mesh, scratch / "work");
  EXPECT_GT(lifted.covered, 70);
  EXPECT_LT(lifted.explained, 25);
}

}  // namespace
}  // namespace resurface

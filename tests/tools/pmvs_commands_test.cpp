#include <fmt/core.h>

#include "datasets/clouds/point_table.h"
#include "datasets/io/word_reader.h"
#include "datasets/photos/picture_file.h"
#include "datasets/pmvs/pmvs_files.h"
#include "datasets/render/scene.h"
#include "tests/support.h"

namespace resurface {
namespace {

class Pmvs2 : public testing::Test {
 protected:
  Pmvs2() { scene::writeSet(scratch_ / "set", cameras_); }

  std::vector<Patch> patchesFor(const std::string& options) {
    writeFile(scratch_ / "set/option.txt", options);
    const CommandResult result =
        runCommand({programPath().parent_path() / "pmvs2", scratch_ / "set/", "option.txt", "PATCH", "PSET"});
    EXPECT_EQ(result.status, 0) << result.output;
    said_ = result.output;
    WordReader reader(scratch_ / "set/models/option.txt.patch", "patches");
    EXPECT_EQ(reader.word(), "PATCHES");
    std::vector<Patch> patches(reader.whole());
    for (Patch& patch : patches) {
      EXPECT_EQ(reader.word(), "PATCHS");
      patch.point.position = reader.vector().as<float>();
      EXPECT_EQ(reader.whole(), 1);
      patch.point.normal = reader.vector().as<float>();
      EXPECT_EQ(reader.whole(), 0);
      patch.quality = static_cast<float>(reader.vector().x);
      for (auto* photos : {&patch.agreeing, &patch.others}) {
        photos->resize(reader.whole());
        for (uint32_t& photo : *photos) photo = reader.whole();
      }
    }
    reader.expectEnd();
    return patches;
  }

  Scratch scratch_;
  std::vector<Camera> cameras_ = scene::orbit(6, 320);
  std::string said_;
};

TEST_F(Pmvs2, WritesPatchesOnTheSurfaceWithThePhotosThatSeeThem) {
  std::filesystem::rename(scratch_ / "set/visualize/00000002.jpg", scratch_ / "set/visualize/0002.jpg");
  std::filesystem::rename(scratch_ / "set/txt/00000002.txt", scratch_ / "set/txt/0002.txt");
  const std::vector<Patch> patches =
      patchesFor("\xEF\xBB\xBF# mine\r\nlevel 0\r\nwsize 9\r\n\r\ntimages\t2 2 3\r\noimages -1 4 6\r\n");
  EXPECT_THAT(said_, HasSubstr("ignored: wsize"));
  ASSERT_GT(patches.size(), 4000U);
  size_t right = 0;
  for (const Patch& patch : patches) {
    ASSERT_THAT(patch.agreeing, AllOf(testing::SizeIs(testing::Ge(3)), testing::Each(testing::Ge(2))));
    ASSERT_LE(patch.agreeing[0], 3U);
    const Camera& camera = cameras_[patch.agreeing.back()];
    const Vec3d at = patch.point.position.as<double>();
    right +=
        magnitude(scene::depthAt(camera, *camera.project(at)).value_or(0) - camera.pose.toCamera(at).z) < 0.04 ? 1 : 0;
  }
  EXPECT_GT(right, patches.size() * 95 / 100);
  EXPECT_EQ(readPointTable(scratch_ / "set/models/option.txt.pset").rowCount(), patches.size());
  EXPECT_EQ(readPointTable(scratch_ / "set/models/option.txt.ply").find("diffuse_blue")->values.size(), patches.size());
}

TEST_F(Pmvs2, HonoursItsOptions) {
  const auto countFor = [&](const std::string& more) {
    return static_cast<double>(patchesFor("timages -1 0 6 oimages 0 " + more).size());
  };
  const double usual = countFor("");
  EXPECT_GT(usual, 1500);
  EXPECT_GT(countFor("level 0"), 2.5 * usual);
  EXPECT_LT(countFor("csize 4"), 0.6 * usual);
  EXPECT_LT(countFor("minImageNum 6"), 0.9 * usual);
  EXPECT_LT(countFor("threshold 0.97"), 0.9 * usual);
  EXPECT_EQ(countFor("maxAngle 80"), 0);
  EXPECT_EQ(countFor("sequence 0"), 0);
  writeFile(scratch_ / "set/vis.dat", "VISDATA\n6\n0 0\n1 0\n2 0\n3 2 4 5\n4 2 3 5\n5 2 3 4\n");
  for (const Patch& patch : patchesFor("timages -1 0 6 oimages 0 useVisData 1"))
    ASSERT_THAT(patch.agreeing, testing::Each(testing::Ge(3)));
  EXPECT_GT(patchesFor("timages 1 4 oimages -2").size(), 500U);
  writeFile(scratch_ / "set/bimages.dat", "1\n0\n");
  EXPECT_LT(countFor("useBound 1"), usual);

  Image<uint8_t> rightHalf(Device::Cpu, 320, 240);
  for (int i = 0; i < 320 * 240; ++i) rightHalf.pixels.data()[i] = i % 320 < 160 ? 0 : 255;
  writePicture(scratch_ / "set/masks/00000003.pgm", rightHalf);
  for (const Patch& patch : patchesFor("timages -1 0 6 oimages 0")) {
    const Vec2d pixel = cameras_[3].project(patch.point.position.as<double>()).value();
    ASSERT_FALSE(pixel.x > 3 && pixel.x < 156 && pixel.y > 3 && pixel.y < 236);
  }
}

TEST_F(Pmvs2, NamesWhatIsWrong) {
  const auto complaint = [&](const std::string& options) {
    writeFile(scratch_ / "set/o", options);
    const CommandResult result = runProgram({"pmvs2", scratch_ / "set", "o"});
    EXPECT_EQ(result.status, 2);
    return result.output;
  };
  EXPECT_THAT(complaint("level 1\nlevle 2\n"), HasSubstr("line 2: \"levle\" is no option"));
  EXPECT_THAT(complaint("level 1\n"), HasSubstr("timages"));
  EXPECT_THAT(complaint("timages -1 0 7 oimages 0"), HasSubstr("no photo 00000006"));
  EXPECT_EQ(runProgram({"pmvs2", "only-a-prefix"}).status, 1);
}

TEST(Cmvs, ColmapsScriptsRunUnchangedAgainstOurLinks) {
  const Scratch scratch;
  scene::writeSet(scratch / "set", scene::orbit(10, 320));
  ASSERT_EQ(
      runProgram({"run", scratch / "set", "-o", scratch / "run", "--until", "sparse", "--set", "features.count=2000"})
          .status,
      0);
  ASSERT_EQ(runCommand({"colmap", "image_undistorter", "--image_path", scratch / "set/visualize", "--input_path",
                        scratch / "run/sparse", "--output_path", scratch / "work", "--output_type", "PMVS"})
                .status,
            0);
  const auto shell = [&](const std::string& script) {
    const std::string links = programPath().parent_path();
    const CommandResult result = runCommand({"env", "-C", scratch / "work", "PMVS_EXE_PATH=" + links, "bash", "-ec",
                                             "PATH=$PMVS_EXE_PATH:$PATH; " + script});
    EXPECT_EQ(result.status, 0) << result.output;
  };
  const auto countIn = [&](const std::string& name) {
    return readPointTable(scratch / "work/pmvs/models" / name).rowCount();
  };
  shell("bash run-pmvs.sh; bash run-cmvs-pmvs.sh");
  EXPECT_GT(countIn("option-all.ply"), 2000U);
  EXPECT_GT(countIn("option-0000.ply"), 2000U);

  shell("cmvs pmvs/ 7 2; genOption pmvs/ 1 2 0.7 7 3 2; sh pmvs/pmvs.sh");
  const Skeleton skeleton = readSkeleton(scratch / "work/pmvs/ske.dat");
  ASSERT_GE(skeleton.clusters.size(), 2U);
  EXPECT_EQ(readPmvsOptions(scratch / "work/pmvs/option-0001").photos.targets, skeleton.clusters[1].targets);
  EXPECT_GT(countIn("option-0001.ply"), 1000U);
  EXPECT_EQ(readPointTable(scratch / "work/pmvs/centers-all.ply").rowCount(), 10U);
}

TEST(Completion, OffersCommandsFlagsAndChoices) {
  EXPECT_EQ(runProgram({"--complete", "ex"}).output, "export\n");
  EXPECT_EQ(runProgram({"--complete", "run", "photos", "--qu"}).output, "--quality\n");
  EXPECT_EQ(runProgram({"--complete", "run", "--quality", ""}).output, "preview\nnormal\nhigh\n");
  EXPECT_EQ(runProgram({"--complete", "run", "--set", "mesh.wa"}).output, "mesh.watertight=\n");
  EXPECT_EQ(runProgram({"--complete", "run", "-o", ""}).output, "");
}

}  // namespace
}  // namespace resurface

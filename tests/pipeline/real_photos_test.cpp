// On the public sets in ../shared/data, where that folder is present.
#include "datasets/cameras/colmap_reader.h"
#include "datasets/io/word_reader.h"
#include "geometry/camera/rotation.h"
#include "geometry/frame/world_frame.h"
#include "pipeline/api/run.h"
#include "tests/support.h"
#include "tools/bench/quality/holdout.h"
#include "tools/bench/quality/truth.h"

namespace resurface {
namespace {

class RealPhotos : public testing::Test {
 protected:
  void SetUp() override {
    if (sharedData("").empty()) GTEST_SKIP() << "../shared/data is absent";
  }

  RunReport reconstruct(const std::string& set, const std::string& until, bool ignoreCalibration = false) {
    Console silent(nullptr);
    return run({{sharedData(set), scratch_ / "out", ignoreCalibration}, {}, {}, until, ""}, silent);
  }

  // In millimetres, against Strecha's cameras.
  double meanCentreError(const std::string& set) {
    std::vector<Vec3d> found;
    std::vector<Vec3d> truth;
    for (const DatasetPhoto& photo : readColmapModel(scratch_ / "out/sparse")) {
      WordReader reader(sharedData(set) / "truth" / (photo.name + ".camera"), "a camera");
      for (int row = 0; row < 7; ++row) reader.vector();
      truth.push_back(reader.vector());
      found.push_back(photo.pose->centre);
    }
    const Similarity fit = fitSimilarity(found, truth);
    double sum = 0;
    for (size_t i = 0; i < found.size(); ++i) sum += norm(fit(found[i]) - truth[i]);
    return 1000 * sum / static_cast<double>(found.size());
  }

  // In degrees, from each photo to the next by name.
  std::vector<double> turnsBetweenPhotos() {
    std::vector<DatasetPhoto> photos = readColmapModel(scratch_ / "out/sparse");
    std::ranges::sort(photos, {}, &DatasetPhoto::name);
    std::vector<double> turns(photos.size());
    for (size_t i = 0; i < photos.size(); ++i)
      turns[i] = angleBetween(photos[i].pose->rotation, photos[(i + 1) % photos.size()].pose->rotation) / radians(1);
    return turns;
  }

  Scratch scratch_;
};

TEST_F(RealPhotos, KermitFromSnapshotsToMesh) {
  const RunReport report = reconstruct("kermit", "");
  EXPECT_EQ(report.stages[4].notes.figure("registered"), 11);
  EXPECT_GT(report.stages[8].notes.figure("faces"), 80000);
}

TEST_F(RealPhotos, KermitExplainsThePhotosLeftOutBetterThanOpenMvs) {
  Console silent(nullptr);
  const Path mesh = bench::meshWithoutSomePhotos({{sharedData("kermit"), scratch_ / "out"}, {}, {}, "", ""}, silent);
  const bench::HoldoutScore score = bench::scoreOnPhotosLeftOut(bench::readMesh(mesh), scratch_ / "out");
  EXPECT_GT(score.explained, 48);  // OpenMVS 2.3 has 46.6
  EXPECT_LT(score.rough, 3);
}

TEST_F(RealPhotos, KermitFromItsPmvsCameras) {
  const RunReport report = reconstruct("kermit-pmvs", "fuse");
  EXPECT_LT(report.stages[4].notes.figure("mean_error_pixels"), 0.5);
  EXPECT_GT(report.stages[6].notes.figure("points"), 300000);
}

TEST_F(RealPhotos, FountainCamerasAreWithinTheirTarget) {
  EXPECT_EQ(reconstruct("fountain-P11", "sparse").stages[4].notes.figure("registered"), 11);
  EXPECT_LE(meanCentreError("fountain-P11"), 2.5);
}

TEST_F(RealPhotos, CastleIsNotMisledByItsWindows) {
  const RunReport report = reconstruct("castle-P19", "sparse");
  EXPECT_EQ(report.stages[4].notes.figure("registered"), 19);
  EXPECT_THAT(report.doubts(), testing::IsEmpty());
  EXPECT_LE(meanCentreError("castle-P19"), 25);
}

TEST_F(RealPhotos, LundFollowsItsGpsTrack) {
  const StageNotes notes = reconstruct("lund", "sparse").stages[4].notes;
  EXPECT_GE(notes.figure("registered"), 27);
  EXPECT_THAT(notes.figure("gps_error_metres"), AllOf(testing::Gt(0), testing::Lt(7)));  // the phone claims 5 to 10
}

TEST_F(RealPhotos, DinoGoesRoundInStepsOfTenDegrees) {
  EXPECT_THAT(reconstruct("dino", "sparse").doubts(), testing::IsEmpty());
  EXPECT_THAT(turnsBetweenPhotos(), AllOf(testing::SizeIs(36), testing::Each(testing::DoubleNear(10, 0.3))));
}

TEST_F(RealPhotos, PipesHasNoMisplacedPhoto) {
  EXPECT_GE(reconstruct("pipes", "sparse").stages[4].notes.figure("registered"), 13);
  EXPECT_LE(meanCentreError("pipes"), 15);
}

TEST_F(RealPhotos, SphericalPhotosGetTheirLens) {
  const RunReport report = reconstruct("flat360", "sparse");
  EXPECT_EQ(report.stage("sparse")->notes.figure("registered"), 11);
  EXPECT_THAT(report.doubts(), testing::IsEmpty());
  EXPECT_THAT(readFile(scratch_ / "out/sparse/cameras.txt"), HasSubstr("EQUIRECTANGULAR"));
}

}  // namespace
}  // namespace resurface

// Photos that are added to a finished run, and photos that do not join it.
#include <fmt/core.h>

#include "datasets/photos/photo_file.h"
#include "geometry/camera/rotation.h"
#include "pipeline/project/project_record.h"
#include "pipeline/report/run_folder.h"
#include "resurface/reconstruction.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

class MorePhotos : public Run {
 protected:
  MorePhotos() {
    fs::create_directory(request_.data.input = scratch_ / "photos");
    request_.until = "sparse";
  }

  void add(size_t first, size_t end, uint32_t pattern = 0) {
    for (size_t i = first; i < end; ++i)
      writePhoto(scratch_ / fmt::format("photos/{}.jpg", i), scene::render(orbit_[i], pattern));
  }

  std::vector<Camera> orbit_ = scene::orbit(9, 300);
};

TEST_F(MorePhotos, KeepTheFrameAndTheScaleAndReuseWhatWasFound) {
  add(0, 5);
  go();
  const std::vector<PhotoCamera> before = Reconstruction(scratch_ / "out").cameras();
  RunFolder(scratch_ / "out").saveScale(0.25);
  add(5, 9);
  for (int again = 0; again < 2; ++again) {
    const RunReport report = go();
    EXPECT_EQ(report.stage("features")->notes.figure("photos_reused"), 5);
    EXPECT_EQ(report.stage("match")->notes.figure("pairs_reused"), 10);
    EXPECT_EQ(report.stage("sparse")->cached, again == 1);
    const std::vector<PhotoCamera> after = Reconstruction(scratch_ / "out").cameras();
    ASSERT_EQ(after.size(), 9U);
    for (size_t i = 0; i < before.size(); ++i) {
      // The scene is 10 away.
      EXPECT_LT(norm(after[i].camera.pose.centre - before[i].camera.pose.centre), 0.03);
      EXPECT_LT(angleBetween(after[i].camera.pose.rotation, before[i].camera.pose.rotation), radians(0.3));
    }
    EXPECT_NEAR(RunFolder(scratch_ / "out").scale().factor, 0.25, 1e-6);
  }

  const std::string whole = readFile(projectFileOf(scratch_ / "out"));
  Random random(2);
  for (int i = 0; i < 40; ++i) {
    writeFile(projectFileOf(scratch_ / "out"), whole.substr(0, random.below(whole.size() - 2)));
    EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { readProjectRecord(scratch_ / "out"); }),
                AllOf(HasSubstr("project.json"), HasSubstr("Remove it")));
  }
}

TEST_F(MorePhotos, OfAnotherSceneGetAModelOfTheirOwn) {
  add(0, 5);
  add(5, 9, 1);
  go();
  const auto namesIn = [](const Path& folder) {
    std::string names;
    for (const PhotoCamera& camera : Reconstruction(folder).cameras()) names += camera.name[0];
    return names;
  };
  EXPECT_EQ(namesIn(scratch_ / "out"), "01234");
  EXPECT_EQ(namesIn(scratch_ / "out/groups/2"), "5678");
  EXPECT_THAT(Reconstruction(scratch_ / "out").warnings(), testing::Contains(HasSubstr("groups/2")));
}

TEST_F(MorePhotos, AreNotNeededForTheScaleToOutlastNewCameras) {
  add(0, 5);
  go();
  const auto baseline = [&] {
    const std::vector<PhotoCamera> cameras = Reconstruction(scratch_ / "out").cameras();
    return norm(cameras[0].camera.pose.centre - cameras[4].camera.pose.centre) *
           RunFolder(scratch_ / "out").scale().factor;
  };
  RunFolder(scratch_ / "out").saveScale(0.25);
  const double before = baseline();
  EXPECT_EQ(computed(), "-----");
  request_.config.features.count = 700;
  EXPECT_EQ(computed(), "-fmas");
  EXPECT_NEAR(baseline() / before, 1, 0.002);
  EXPECT_EQ(computed(), "-----");
}

TEST_F(MorePhotos, ComeInTheOrderOfTheirNumbers) {
  for (const char* name : {"a10.jpg", "a2.jpg", "b09.jpg", "b10.jpg", "a1.jpg"})
    writePhoto(scratch_ / "photos" / name, scene::render(scene::orbit(1, 64)[0]));
  std::string names;
  for (const DatasetPhoto& photo : openDataset(request_.data).photos) names += photo.name + ' ';
  EXPECT_EQ(names, "a1.jpg a2.jpg a10.jpg b09.jpg b10.jpg ");
}

}  // namespace
}  // namespace resurface

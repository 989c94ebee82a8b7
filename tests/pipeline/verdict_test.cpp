#include "pipeline/alignment/verdict.h"

#include "datasets/photos/photo_file.h"
#include "geometry/camera/rotation.h"
#include "resurface/reconstruction.h"
#include "tests/pipeline/run_fixture.h"

namespace resurface {
namespace {

TEST_F(Run, EndsWithAVerdictThatASecondRunRepeats) {
  const std::vector<std::string> command{"run", scratch_ / "in", "-o", scratch_ / "out", "--until", "sparse"};
  EXPECT_THAT(runProgram(command).output, testing::EndsWith("Verdict: good.\n"));
  EXPECT_EQ(report()["verdict"], "good");
  EXPECT_EQ(report()["doubts"], nlohmann::json::array());

  Camera turned = cameras_[4];
  turned.pose.rotation = fromRotationVector({radians(5), 0, 0}) * turned.pose.rotation;
  writePhoto(scratch_ / "in/visualize/00000004.jpg", scene::render(turned));
  for (int again = 0; again < 2; ++again) {
    const CommandResult result = runProgram(command);
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.output,
                testing::ContainsRegex("Verdict: doubtful.*\ndoubt: .*00000004.jpg.*--ignore-calibration"));
    EXPECT_EQ(report()["verdict"], "doubtful");
    EXPECT_THAT(Reconstruction(scratch_ / "out").doubts().at(0), HasSubstr("00000004.jpg"));
  }
}

TEST_F(Run, GivesNoVerdictBeforeThereAreCameras) {
  request_.until = "match";
  go();
  EXPECT_FALSE(report().contains("verdict"));
}

TEST(Verdict, DoubtsDepthMapsOnlyIfManyConflict) {
  const std::vector<std::string> names{"a", "b", "c", "d", "e", "f"};
  StageNotes notes;
  doubtDepths(names, {1, 60, 2, NAN, 30, 5}, {}, notes);
  EXPECT_TRUE(notes.doubts.empty());
  doubtDepths(names, {1, 60, 2, NAN, 30, 5}, std::array{names[2]}, notes);
  EXPECT_THAT(notes.doubts, ElementsAre(HasSubstr("of b, c, e see through")));
}

TEST(Verdict, DoubtsAnAdjustmentThatDidNotConverge) {
  const std::vector<std::string> names{"a", "b", "c", "d"};
  SparseModel model = modelOfScene(scene::orbit(4, 640), 100);
  const auto doubtsAfter = [&](int iterations) {
    bundleAdjust(model, {.solver = {.maxIterations = iterations}});
    StageNotes notes;
    doubtCameras(names, checkEstimatedCameras(model, {Photos(0, {}), {}, {}, {}}), false, notes);
    return notes.doubts;
  };
  model.shots[1].pose->centre.x += 0.05;
  EXPECT_THAT(doubtsAfter(1), ElementsAre(HasSubstr("did not converge")));
  EXPECT_THAT(doubtsAfter(kIterationsToConverge), testing::IsEmpty());
}

TEST(Verdict, DoubtsAModelThatLacksManyPhotos) {
  const std::vector<std::string> names{"a", "b", "c", "d", "e"};
  SparseModel model = modelOfScene(scene::orbit(5, 64), 0);
  StageNotes notes;
  model.shots[4].pose.reset();
  doubtCompleteness(names, model, notes);
  EXPECT_TRUE(notes.doubts.empty());
  model.shots[0].pose.reset();
  doubtCompleteness(names, model, notes);
  EXPECT_THAT(notes.doubts, ElementsAre(HasSubstr("lacks 2 of the 5 photos (a, e)")));
}

}  // namespace
}  // namespace resurface

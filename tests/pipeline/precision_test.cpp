#include <nlohmann/json.hpp>

#include "datasets/render/scene.h"
#include "geometry/bundle/bundle_adjustment.h"
#include "pipeline/alignment/camera_notes.h"
#include "tests/support.h"

namespace resurface {
namespace {

SparseModel noisyAndAdjusted(SparseModel model, uint32_t seed) {
  Random random(seed);
  model.lenses = {{model.lenses[0].intrinsics}};
  model.lenses[0].intrinsics.distortion.k1 = 1e-6;  // none at all would count as held
  for (Shot& shot : model.shots) shot.lens = 0;
  for (SparsePoint& point : model.points) {
    for (Observation& seen : point.track) {
      seen.pixel = seen.pixel + Vec2d{gaussian(random), gaussian(random)}.as<float>() * 0.1F;
      seen.uncertainty = 0.2F;
    }
  }
  bundleAdjust(model,
               {.observationsPerPhoto = 10000, .refinePrincipalPoint = true, .solver = {.functionTolerance = 1e-6}});
  return model;
}

StageNotes precisionNotesOf(const SparseModel& model) {
  std::vector<std::string> names;
  for (size_t photo = 0; photo < model.shots.size(); ++photo) names.push_back(std::to_string(photo) + ".jpg");
  StageNotes notes;
  notePrecision(names, model, notes);
  notes.complete();
  return notes;
}

TEST(CameraPrecision, PredictsTheScatterOfRepeatedAdjustments) {
  constexpr int kTrials = 30;
  const SparseModel exact = modelOfScene(scene::orbit(8, 640), 40);
  double squares = 0;
  for (int trial = 0; trial < kTrials; ++trial)
    squares += square(noisyAndAdjusted(exact, trial).lenses[0].intrinsics.fx - exact.lenses[0].intrinsics.fx);
  const StageNotes notes = precisionNotesOf(noisyAndAdjusted(exact, 0));
  const double sigma = nlohmann::json::parse(notes.details)["lenses"][0]["parameters"]["fx"]["sigma"];
  EXPECT_THAT(sigma / std::sqrt(squares / kTrials), AllOf(testing::Gt(0.6), testing::Lt(1.6)));
  EXPECT_THAT(notes.doubts, testing::IsEmpty());
}

TEST(CameraPrecision, DoubtsAFocalLengthThatAStraightWalkLeavesFree) {
  std::vector<Camera> cameras(6, scene::orbit(1, 640)[0]);
  for (size_t i = 0; i < cameras.size(); ++i) cameras[i].pose.centre += cameras[i].pose.rotation.x * (0.1 * i);
  EXPECT_THAT(precisionNotesOf(noisyAndAdjusted(modelOfScene(cameras, 40), 0)).doubts,
              ElementsAre(HasSubstr("fix their focal length only to")));
}

TEST(CameraPrecision, DoubtsTwoGroupsThatTwoPointsHinge) {
  SparseModel model = modelOfScene(scene::orbit(12, 640), 60);
  int hinges = 2;
  for (SparsePoint& point : model.points) {
    const bool isFirstHalf = point.track[point.track.size() / 2].photo < 6;
    if (point.track.front().photo < 5 && point.track.back().photo > 6 && hinges-- > 0) continue;
    std::erase_if(point.track, [&](const Observation& seen) { return (seen.photo < 6) != isFirstHalf; });
  }
  std::erase_if(model.points, [](const SparsePoint& point) { return point.track.size() < 2; });
  EXPECT_THAT(precisionNotesOf(noisyAndAdjusted(model, 0)).doubts, ElementsAre(HasSubstr("Few points tie")));
}

}  // namespace
}  // namespace resurface

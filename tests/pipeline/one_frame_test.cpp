// The precedence among the sources of scale, level and position, and what each edit repeats.
#include "tests/pipeline/project_fixture.h"

namespace resurface {
namespace {

class OneFrame : public ProjectFolder {
 protected:
  // Keeps x < 0 of the result's frame, and returns that half space as a test on the scene's own points.
  [[nodiscard]] std::function<bool(const Vec3d&)> cropToHalf(double degrees = 0) const {
    place(degrees, std::array{-99.0, -99.0, -99.0, 0.0, 99.0, 99.0});
    const Similarity toCrop = Similarity{1, turnedBy(degrees)} * fromScene();
    return [toCrop](const Vec3d& point) { return toCrop(point).x < 0.05 * toCrop.scale; };
  }

  // The dense points and the tie points lie on the scene, and all on that side.
  void expectCroppedScene(const std::function<bool(const Vec3d&)>& isKept) const {
    const Reconstruction run(out_);
    const Similarity toScene = fromScene().inverse();
    for (const ColouredPoints& cloud : {run.points(), run.sparsePoints()}) {
      const auto count = [&](const auto& holds) {
        return std::ranges::count_if(cloud.positions, [&](const Vec3d& point) { return holds(toScene(point)); });
      };
      EXPECT_GT(cloud.positions.size(), 50U);
      EXPECT_EQ(count(isKept), std::ssize(cloud.positions));
      EXPECT_GT(count([](const Vec3d& point) { return magnitude(scene::distanceToSurface(point)) < 0.1; }),
                8 * std::ssize(cloud.positions) / 10);
    }
  }
};

TEST_F(OneFrame, ALevelAScaleOrACropRepeatsNeitherTheAlignmentNorTheDepths) {
  runWith({"--until", "vote"});
  const Similarity before = fromScene();
  const auto isKept = cropToHalf(90);
  markPlaces();
  EXPECT_THAT(runWith({"--until", "vote"}), HasSubstr("level by your placement"));
  EXPECT_TRUE(wasReused("align") && wasReused("depth") && !wasReused("fuse"));
  EXPECT_LT(angleBetween(fromScene().rotation, turnedBy(90) * before.rotation), 1e-6);
  expectCroppedScene(isKept);
  RunFolder(out_).saveScale(4);
  EXPECT_THAT(runWith({"--until", "vote"}), HasSubstr("scale by the saved scale"));
  EXPECT_TRUE(wasReused("sparse") && wasReused("vote"));
  addBar(2);
  runWith({"--until", "vote"});
  EXPECT_TRUE(wasReused("align"));
  EXPECT_NEAR(fromScene().scale, 2, 0.02);
  expectCroppedScene(isKept);
}

TEST_F(OneFrame, DepthsAreHandedOutInTheResultsFrame) {
  runWith({"--until", "sparse"});
  SparseModel model = RunFolder(out_).cameras();
  transform(model, {3, turnedBy(30), {5, 6, 7}});
  edit({{"placement", {{"poses", posesToJson(namedPosesOf(model, RunFolder(out_).photoNames()))}}}});
  runWith({"--until", "vote"});
  const auto [camera, depths] = Reconstruction(out_).depth("2.jpg");
  EXPECT_LT(norm(camera.pose.centre - model.camera(2).pose.centre), 1e-6);
  const Vec3d seen = camera.pose.centre + camera.ray({40, 45}) * depths.view()(40, 45);
  EXPECT_LT(magnitude(scene::distanceToSurface(fromScene().inverse()(seen))), 0.05);
}

TEST_F(OneFrame, ControlPointsOverruleASavedScaleAndALevelButKeepTheCrop) {
  runWith({"--until", "sparse"});
  const auto isKept = cropToHalf();
  RunFolder(out_).saveScale(10);
  EXPECT_THAT(runWith({"--until", "vote", "--control", controlFile()}), HasSubstr("overrule the scale that was saved"));
  EXPECT_EQ(report()["evidence"], nlohmann::json::parse(R"({"scale": ["control_points", "saved_scale"],
      "level": ["control_points", "by_hand"], "position": ["control_points"]})"));
  EXPECT_NEAR(fromScene().scale, kTrueScale, 0.1);
  EXPECT_THAT(exportSays(), AllOf(HasSubstr("overrule"), testing::Not(HasSubstr("scaled by"))));
  expectCroppedScene(isKept);
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [&] { RunFolder(out_).saveScale(2); }), HasSubstr("--control none"));
}

TEST_F(OneFrame, ABarCorrectsTheScaleOfGpsAndKeepsItsPositionAndTheCrop) {
  for (size_t photo = 0; photo < 5; ++photo) shoot(photo, true);
  runWith({"--until", "sparse"});
  const nlohmann::json origin = report()["frame"].at("geodetic_origin");
  const Vec3d middle = fromScene()(Vec3d{});
  place(0, std::array{-99.0, -99.0, -99.0, middle.x, 99.0, 99.0});
  addBar(1.03 * kTrueScale);
  EXPECT_THAT(runWith({"--until", "vote"}),
              AllOf(HasSubstr("scale by the scale bars, overruling GPS"), HasSubstr("Verdict: good")));
  EXPECT_EQ(report()["frame"]["geodetic_origin"], origin);
  EXPECT_NEAR(fromScene().scale, 1.03 * kTrueScale, 0.12);
  expectCroppedScene([](const Vec3d& point) { return point.x < 0.05; });
  addBar(2 * kTrueScale);
  EXPECT_THAT(runWith({"--until", "sparse"}), testing::ContainsRegex("(1.9.|2.0.) times as large as GPS has it"));
}

}  // namespace
}  // namespace resurface

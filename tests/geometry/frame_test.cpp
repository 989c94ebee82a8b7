#include "geometry/camera/rotation.h"
#include "geometry/frame/gps_fit.h"
#include "geometry/frame/vertical.h"
#include "tests/support.h"

namespace resurface {
namespace {

using Evidence = WorldFrame::Evidence;
using testing::IsEmpty;
using testing::Key;

constexpr Vec3d kUp{0, 0, 1};

// Two strips of six, 40 m above flat ground. `rotationOf(i)` gives each camera's.
template <class RotationOf>
SparseModel flightOf(const RotationOf& rotationOf) {
  SparseModel model;
  model.lenses.resize(1);
  Random random(3);
  for (int i = 0; i < 12; ++i)
    model.shots.push_back({0, Pose{rotationOf(i), {14.0 * (i < 6 ? i : 11 - i), i < 6 ? 0.0 : 25.0, 40}}});
  for (int i = 0; i < 300; ++i)
    model.points.push_back({{random.uniform(-20, 90), random.uniform(-20, 45), random.uniform(0, 1)}, {}, {}});
  return model;
}

Mat3d lookingDown(double heading) { return frameAlong(-kUp, {std::cos(heading), std::sin(heading), 0}); }

SparseModel levelFlight() {
  return flightOf([](int i) { return lookingDown(i < 6 ? 0 : kPi); });
}

// Turns the model at random first, and expects to find where that took up.
void expectUp(SparseModel model, Evidence evidence, double degrees, std::span<const SensorTags> tags = {}) {
  Random random(9);
  const Mat3d turn = randomRotation(random);
  transform(model, {2, turn, {1, 2, 3}});
  const Vertical found = findVertical(model, std::vector(model.shots.size(), Vec2d{0, -1}), tags);
  EXPECT_EQ(found.from, evidence);
  EXPECT_LT(angleBetween(found.up, turn * kUp), radians(degrees));
}

TEST(Vertical, IsTheAxisThatADroneTurnsAbout) { expectUp(levelFlight(), Evidence::RotationAxis, 0.01); }

TEST(Vertical, IsTheGroundsUnderADroneThatNeverTurns) {
  expectUp(flightOf([](int /*i*/) { return lookingDown(0); }), Evidence::Ground, 0.5);
}

TEST(Vertical, IsTheGroundsUnderAKiteThatHangsAskew) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const Vec3d askew = randomVector(random, radians(10));
    const auto swinging = [&](int /*i*/) {
      return fromRotationVector(askew + randomVector(random, radians(8))) * lookingDown(random.uniform(0, 1.5));
    };
    expectUp(flightOf(swinging), Evidence::Ground, 2);
  }
}

TEST(Vertical, IsNotTheNormalOfAWall) {
  SparseModel model;
  model.lenses.resize(1);
  Random random(4);
  for (int i = 0; i < 10; ++i)
    model.shots.push_back(
        {0, Pose{randomRotation(random, radians(2)) * frameAlong({0, 1, 0}, {1, 0, 0}), {1.0 * i, 0, 1.6}}});
  for (int i = 0; i < 300; ++i) model.points.push_back({{random.uniform(-2, 12), 5, random.uniform(0, 6)}, {}, {}});
  expectUp(model, Evidence::LevelPhotos, 7);
}

TEST(Vertical, FollowsGimbalTagsUnlessTheyDisagree) {
  Random random(5);
  const SparseModel model = flightOf([&](int /*i*/) { return randomRotation(random); });
  std::vector<SensorTags> tags(12);
  for (size_t i = 1; i < 12; ++i) tags[i].up = model.camera(i).pose.rotation * kUp;
  tags[3].up = -tags[3].up;
  expectUp(model, Evidence::GimbalTags, 0.01, tags);
  expectUp(levelFlight(), Evidence::RotationAxis, 0.01, tags);
}

// The model is the truth at a quarter of its size, turned about z, and tilted by 2 degrees.
class GpsOfFlight : public testing::TestWithParam<uint32_t> {
 protected:
  GpsOfFlight() {
    Random random(GetParam());
    for (const Shot& shot : model_.shots) {
      const Vec3d noise{0.4 * gaussian(random), 0.4 * gaussian(random), 0.1 * gaussian(random)};
      fixes_.positions.emplace_back(shot.pose->centre + noise);
    }
    fixes_.tags.resize(12);
    turn_ = fromRotationVector({radians(2), 0, 0}) * fromRotationVector({0, 0, random.uniform(-3, 3)});
    transform(model_, {0.25, turn_, {5, 6, 7}});
  }

  GpsFit fit(double degrees = 1) {
    GpsFit found = fitToGps(model_, fixes_).value();
    EXPECT_NEAR(found.similarity.scale, 4, 0.08);
    EXPECT_LT(angleBetween(found.similarity.rotation * turn_ * kUp, kUp), radians(degrees));
    return found;
  }

  SparseModel model_ = levelFlight();
  GpsFixes fixes_;
  Mat3d turn_{};
};
INSTANTIATE_TEST_SUITE_P(Seeds, GpsOfFlight, testing::Range(0U, 4U));

TEST_P(GpsOfFlight, TakesOutAStepInAltitude) {
  EXPECT_THAT(fit().steps, IsEmpty());
  for (size_t i = 6; i < 12; ++i) fixes_.positions[i]->z += 15;
  const GpsFit found = fit(3);
  ASSERT_EQ(found.steps.size(), 1U);
  EXPECT_EQ(found.steps[0].photo, 6U);
  EXPECT_NEAR(found.steps[0].metres, 15, 1.5);
  EXPECT_NEAR(found.priors.back().centre.z, 40, 1.5);
}

TEST_P(GpsOfFlight, TellsWrongPositionsFromWrongAndMissingAltitudes) {
  fixes_.positions[2]->y += 190;
  fixes_.positions[7]->z -= 30;
  fixes_.positions[9]->z = 0;
  fixes_.tags[9].heightError = INFINITY;
  const GpsFit found = fit();
  EXPECT_THAT(found.outliers, ElementsAre(Key(2)));
  EXPECT_THAT(found.heightOutliers, ElementsAre(Key(7)));
  EXPECT_THAT(found.steps, IsEmpty());
  ASSERT_EQ(found.priors.size(), 11U);
  for (const CentrePrior& prior : found.priors) EXPECT_NEAR(prior.centre.z, 40, 0.6);
}

TEST_P(GpsOfFlight, KeepsItsOwnVerticalWithoutAltitudes) {
  for (SensorTags& tags : fixes_.tags) tags.heightError = INFINITY;
  for (std::optional<Vec3d>& position : fixes_.positions) position->z = 0;
  fit(4);
}

TEST_P(GpsOfFlight, WeighsFixesByTheirStatedErrors) {
  for (size_t i = 0; i < 12; ++i) {
    const bool isPoor = i % 3 == 0;
    fixes_.positions[i] = levelFlight().camera(i).pose.centre + Vec3d{isPoor ? 8.0 : 0.0, 0, 0};
    fixes_.tags[i] = {isPoor ? 10 : 0.02, 0.03};
  }
  const GpsFit found = fit(0.01);
  EXPECT_THAT(found.outliers, IsEmpty());
  EXPECT_LT(norm(found.similarity(model_.camera(1).pose.centre) - *fixes_.positions[1]), 0.01);
  EXPECT_GT(found.priors[0].sigma.x, 100 * found.priors[1].sigma.x);
}

}  // namespace
}  // namespace resurface

#include "matching/sfm/camera_checks.h"

#include "datasets/render/scene.h"
#include "features/keypoints/detect.h"
#include "geometry/camera/rotation.h"
#include "geometry/model/pose_precision.h"
#include "geometry/solvers/resection.h"
#include "tests/support.h"

namespace resurface {
namespace {

using testing::IsEmpty;

class CameraChecks : public testing::Test {
 protected:
  CameraFaults ofGiven() { return checkGivenCameras(Device::Cpu, model_, {photos_, features_, {}, {}}); }

  std::vector<Camera> cameras_ = scene::orbit(8, 400);
  std::vector<Image<Rgb>> photos_ = renderAll(cameras_);
  std::vector<Features> features_ = detectFeatures(Device::Cpu, photos_, {.count = 1500, .maxSize = 800});
  SparseModel model_ = modelOfScene(cameras_, 0);
};

TEST_F(CameraChecks, PassTrueCamerasAndSingleOutATurnedOne) {
  const CameraFaults none = ofGiven();
  EXPECT_GT(none.explainedShare, 0.98);
  EXPECT_FALSE(none.isLensWrong || none.focalFactor);
  EXPECT_THAT(none.contradictions, IsEmpty());
  EXPECT_THAT(none.misplacedPhotos, IsEmpty());

  model_.shots[5].pose->rotation = fromRotationVector({radians(3), 0, 0}) * cameras_[5].pose.rotation;
  const CameraFaults faults = ofGiven();
  ASSERT_FALSE(faults.contradictions.empty());
  for (const PairAgreement& pair : faults.contradictions) EXPECT_TRUE(pair.first == 5 || pair.second == 5);
}

TEST_F(CameraChecks, NoticeAShiftAlongTheBaseline) {
  model_.shots[7].pose->centre += (cameras_[7].pose.centre - cameras_[6].pose.centre) * 0.4;
  EXPECT_THAT(ofGiven().misplacedPhotos, AllOf(testing::Contains(7), testing::Each(testing::Ge(5))));
}

TEST_F(CameraChecks, GiveTheTrueFocalLength) {
  for (Lens& lens : model_.lenses) lens.intrinsics.fx = lens.intrinsics.fy = lens.intrinsics.fx * 1.15;
  EXPECT_NEAR(ofGiven().focalFactor.value(), 1 / 1.15, 0.02);
}

TEST_F(CameraChecks, CallAPoseWeakThatRestsOnOneSpot) {
  model_ = modelOfScene(cameras_, 100);
  const auto weak = [&] { return checkEstimatedCameras(model_, {photos_, features_, {}, {}}).weakPhotos; };
  EXPECT_THAT(weak(), IsEmpty());
  for (SparsePoint& point : model_.points) {
    std::erase_if(point.track, [](const Observation& seen) {
      return seen.photo == 2 && norm(seen.pixel - Vec2f{120, 220}) > 25;
    });
  }
  EXPECT_THAT(weak(), ElementsAre(2));
}

// Neighbours share 500 matches and next neighbours 150, all explained. The cameras go round once.
std::vector<PairAgreement> ringOfPairs() {
  std::vector<PairAgreement> pairs;
  for (uint32_t photo = 0; photo < 30; ++photo) {
    if (photo + 1 < 30) pairs.push_back({photo, photo + 1, 500, 500, 0});
    if (photo + 2 < 30) pairs.push_back({photo, photo + 2, 150, 150, 0});
  }
  return pairs;
}

TEST(Contradictions, AreOpenLoopsAndBrokenSequencesButNotSymmetries) {
  const auto withPair = [](const PairAgreement& pair) {
    std::vector<PairAgreement> pairs = ringOfPairs();
    pairs.push_back(pair);
    return contradictionsIn(pairs).size();
  };
  EXPECT_EQ(withPair({0, 29, 400, 3, 0.06, radians(28)}), 1U);
  EXPECT_EQ(withPair({0, 29, 60, 3, 0.06, radians(28)}), 0U);
  EXPECT_EQ(withPair({0, 15, 400, 3, 0.3, kPi}), 0U);
  EXPECT_EQ(withPair({0, 4, 400, 3, 0.1, radians(48)}), 0U);
  EXPECT_EQ(withPair({10, 11, 400, 3, 0.1, radians(78)}), 1U);
}

TEST(PosePrecision, PredictsTheScatterOfResections) {
  const std::vector<Camera> cameras = scene::orbit(4, 400);
  SparseModel model = modelOfScene(cameras, 20);
  std::vector<std::pair<Vec3d, Vec2d>> seenByFirst;
  for (SparsePoint& point : model.points) {
    for (Observation& seen : point.track) seen.uncertainty = seen.photo == 0 ? 0.5F : 0.005F;
    if (point.track.size() >= 3 && point.track[0].photo == 0)
      seenByFirst.emplace_back(point.position, point.track[0].pixel.as<double>());
  }
  std::erase_if(model.points, [](const SparsePoint& point) { return point.track.size() < 3; });
  Random random(1);
  double variance = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<PointBearing> noisy;
    noisy.reserve(seenByFirst.size());
    for (const auto& [position, pixel] : seenByFirst)
      noisy.push_back(
          {position, cameras[0].intrinsics.bearing(pixel + Vec2d{gaussian(random), gaussian(random)} * 0.5)});
    const Pose pose = estimateAbsolutePose(noisy, {0.02, 5, 5, 0}).value().model;
    variance += square(angleBetween(pose.rotation, cameras[0].pose.rotation)) / 300;
  }
  EXPECT_NEAR(posePrecisions(model)[0].rotation / std::sqrt(variance), 1, 0.25);
}

}  // namespace
}  // namespace resurface

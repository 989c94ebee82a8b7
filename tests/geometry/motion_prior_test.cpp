#include "datasets/render/scene.h"
#include "geometry/bundle/bundle_adjustment.h"
#include "geometry/camera/rotation.h"
#include "geometry/frame/world_frame.h"
#include "tests/support.h"

namespace resurface {
namespace {

class MotionPriors : public testing::Test {
 protected:
  // The model starts a tenth too large, with every pose disturbed.
  MotionPriors() {
    transform(model_, {1.1});
    Random random(3);
    for (Shot& shot : model_.shots)
      shot.pose = {randomRotation(random, 0.005) * shot.pose->rotation, shot.pose->centre + randomVector(random, 0.01)};
    for (uint32_t i = 1; i < truth_.size(); ++i) {
      const Pose& from = truth_[i - 1].pose;
      const Pose& to = truth_[i].pose;
      motions_.push_back(
          {i - 1, i, {to.rotation * from.rotation.transposed(), from.toCamera(to.centre)}, 0.002, 0.005});
    }
  }

  void adjust() {
    for (const double lossScale : {30, 1}) {
      bundleAdjust(model_, {.refineDistortion = false,
                            .motionPriors = motions_,
                            .solver = {.maxIterations = 50, .lossScale = lossScale, .functionTolerance = 1e-8}});
    }
  }

  void expectTruePoses(double distance, double angle) const {
    const Pose first = model_.camera(0).pose;
    for (uint32_t i = 1; i < truth_.size(); ++i) {
      const Pose found = model_.camera(i).pose;
      EXPECT_LT(norm(first.toCamera(found.centre) - truth_[0].pose.toCamera(truth_[i].pose.centre)), distance) << i;
      EXPECT_LT(angleBetween(found.rotation * first.rotation.transposed(),
                             truth_[i].pose.rotation * truth_[0].pose.rotation.transposed()),
                angle);
    }
  }

  std::vector<Camera> truth_ = scene::orbit(8, 800);
  SparseModel model_ = modelOfScene(truth_, 60);
  std::vector<MotionPrior> motions_;
};

TEST_F(MotionPriors, GiveTheScaleAndHoldAPhotoWithoutPoints) {
  for (SparsePoint& point : model_.points)
    std::erase_if(point.track, [](const Observation& seen) { return seen.photo == 3; });
  std::erase_if(model_.points, [](const SparsePoint& point) { return point.track.size() < 2; });
  adjust();
  expectTruePoses(1e-4, 1e-5);
}

TEST_F(MotionPriors, YieldToThePhotosWhereTheTrackerJumped) {
  motions_[4].motion.centre.x += 0.3;
  adjust();
  expectTruePoses(0.002, 1e-4);
}

}  // namespace
}  // namespace resurface

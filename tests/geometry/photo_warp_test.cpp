#include "geometry/camera/photo_warp.h"

#include "datasets/render/scene.h"
#include "tests/support.h"

namespace resurface {
namespace {

constexpr double kObservationNoise = 0.05;

// Each photo's rows are shifted sideways by a wave of their own, as a shaken rolling shutter does.
SparseModel shakenModel(double pixels) {
  SparseModel model = modelOfScene(scene::orbit(8, 640), 400);
  Random random(3);
  for (SparsePoint& point : model.points) {
    for (Observation& seen : point.track) {
      const double wave = pixels * sineCosine(seen.pixel.y / 100 + 2.4 * seen.photo).sine;
      const Vec2d noise = Vec2d{gaussian(random), gaussian(random)} * kObservationNoise;
      seen.pixel = seen.pixel + (Vec2d{wave, 0} + noise).as<float>();
    }
  }
  return model;
}

TEST(PhotoWarps, UndoAShakenRollingShutter) {
  const SparseModel model = shakenModel(0.7);
  const WarpFit fit = fitWarps(model);
  ASSERT_EQ(fit.warps.size(), 8U);
  EXPECT_LT(fit.errorAfter, 2 * kObservationNoise);
  // Against the true points, which the fit was free to move.
  double before = 0;
  double after = 0;
  for (const SparsePoint& point : model.points) {
    for (const Observation& seen : point.track) {
      const Vec2f projected = model.camera(seen.photo).project(point.position)->as<float>();
      before += norm(projected - seen.pixel);
      after += norm(WarpView{fit.warps[seen.photo].shifts.data(), 640, 480}.moved(projected) - seen.pixel);
    }
  }
  EXPECT_LT(after, 0.35 * before);
}

TEST(PhotoWarps, AreNotFittedToNoise) { EXPECT_TRUE(fitWarps(shakenModel(0)).warps.empty()); }

}  // namespace
}  // namespace resurface

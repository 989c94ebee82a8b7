#include "geometry/model/odometry.h"

#include "geometry/camera/rotation.h"
#include "geometry/frame/mean_over.h"
#include "geometry/model/rig.h"
#include "geometry/solvers/linear_solvers.h"

namespace resurface {

std::vector<MotionPrior> motionPriorsOf(std::span<const Pose> measured) {
  // Standard deviations: the jitter of any one pose, and the drift per metre walked and per radian turned.
  constexpr double kCentreJitter = 0.003;
  constexpr double kCentreDrift = 0.005;
  constexpr double kRotationJitter = radians(0.1);
  constexpr double kRotationDrift = 0.002;
  // Jitter does not add up along a walk, so a long step says more than the short ones that it spans.
  constexpr std::array<uint32_t, 4> kSteps{1, 4, 16, 64};
  std::vector<double> walked(measured.size());
  std::vector<double> turned(measured.size());
  for (size_t i = 1; i < measured.size(); ++i) {
    walked[i] = walked[i - 1] + norm(measured[i].centre - measured[i - 1].centre);
    turned[i] = turned[i - 1] + angleBetween(measured[i].rotation, measured[i - 1].rotation);
  }
  std::vector<MotionPrior> priors;
  for (const uint32_t step : kSteps) {
    for (uint32_t first = 0, second = step; second < measured.size(); ++first, ++second) {
      priors.push_back({first, second, mountBetween(measured[first], measured[second]),
                        kRotationJitter + kRotationDrift * (turned[second] - turned[first]),
                        kCentreJitter + kCentreDrift * (walked[second] - walked[first])});
    }
  }
  return priors;
}

Similarity fitToOdometry(const SparseModel& model, std::span<const Pose> measured) {
  const std::vector<uint32_t> photos = model.registeredPhotos();
  const Mat3d rotation = nearestRotation(meanOver(photos, [&](uint32_t photo) {
    return measured[photo].rotation.transposed() * model.camera(photo).pose.rotation;
  }));
  return {1, rotation, meanOver(photos, [&](uint32_t photo) {
            return measured[photo].centre - rotation * model.camera(photo).pose.centre;
          })};
}

Pose refineBetween(const Pose& measured, const RefinedPose& before, const RefinedPose& after, double scale) {
  const auto carriedBy = [&](const RefinedPose& known) {
    const Mat3d rotation = known.refined.rotation.transposed() * known.measured.rotation;
    return Similarity{scale, rotation, known.refined.centre - rotation * known.measured.centre * scale}(measured);
  };
  // A turn of a radian counts as a metre.
  const auto distanceTo = [&](const Pose& other) {
    return norm(other.centre - measured.centre) + angleBetween(other.rotation, measured.rotation) + 1e-9;
  };
  const double share = distanceTo(before.measured) / (distanceTo(before.measured) + distanceTo(after.measured));
  const Pose first = carriedBy(before);
  const Pose second = carriedBy(after);
  return {nearestRotation(first.rotation * (1 - share) + second.rotation * share),
          first.centre * (1 - share) + second.centre * share};
}

}  // namespace resurface

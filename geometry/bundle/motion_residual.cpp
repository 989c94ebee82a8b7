#include "geometry/bundle/motion_residual.h"

namespace resurface {
namespace {

Six rowOfPose(const PreparedPose& pose, const Vec3d& byRotationVector, const Vec3d& byCentre) {
  const Vec3d byStep = (byRotationVector - cross(pose.step, byRotationVector)) * pose.stepFactor;
  return {byStep.x, byStep.y, byStep.z, byCentre.x, byCentre.y, byCentre.z};
}

}  // namespace

LinearisedMotion::LinearisedMotion(const MotionPrior& prior, const PreparedPose& first, const PreparedPose& second,
                                   double lossScale) {
  // In standard deviations. A tracker jumps when it recognises a place, so a larger error must not drag the poses.
  constexpr double kCauchyScale = 3;
  // A photo's many observations share errors, as of a rolling shutter, which would otherwise outweigh every motion.
  const double strength = 4 * lossScale;
  const Mat3d rotation = second.rotation * first.rotation.transposed();
  const Vec3d offset = first.rotation * (second.centre - first.centre);
  const Vec3d turnError = toRotationVector(rotation * prior.motion.rotation.transposed()) / prior.rotationSigma;
  const Vec3d shiftError = (offset - prior.motion.centre) / prior.centreSigma;
  const double growth = 1 + (dot(turnError, turnError) + dot(shiftError, shiftError)) / square(kCauchyScale);
  cost = std::isfinite(growth) ? square(kCauchyScale * strength) * logarithm(growth) : INFINITY;
  const double weight = strength / std::sqrt(growth);
  for (int k = 0; k < 3; ++k) {
    const Vec3d axis{k == 0 ? 1.0 : 0.0, k == 1 ? 1.0 : 0.0, k == 2 ? 1.0 : 0.0};
    const Vec3d byTurn = axis * (weight / prior.rotationSigma);
    residuals[k] = turnError[k] * weight;
    byPose[0][k] = rowOfPose(first, -(rotation.transposed() * byTurn), {});
    byPose[1][k] = rowOfPose(second, byTurn, {});

    const Vec3d byOffset = axis * (weight / prior.centreSigma);
    const Vec3d byCentre = first.rotation.transposed() * byOffset;
    residuals[3 + k] = shiftError[k] * weight;
    byPose[0][3 + k] = rowOfPose(first, cross(offset, byOffset), -byCentre);
    byPose[1][3 + k] = rowOfPose(second, {}, byCentre);
  }
}

}  // namespace resurface

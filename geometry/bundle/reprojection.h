// The reprojection error and its Jacobian. The chain rule is written out, which spares carrying 14 partial derivatives
// through every operation.
#pragma once

#include "geometry/bundle/block_math.h"
#include "geometry/bundle/bundle_problem.h"
#include "geometry/camera/rotation.h"

namespace resurface {

// What all observations in one photo share.
struct PreparedPose {
  Vec3d step, centre;
  Mat3d rotation;
  double stepFactor;

  PreparedPose(const double* block, const Mat3d& start)
      : step{block[0], block[1], block[2]},
        centre{block[3], block[4], block[5]},
        rotation(toRotation({1, step}) * start),
        stepFactor(2 / (1 + dot(step, step))) {}

  [[nodiscard]] Vec3d toCamera(const double* point) const {
    return rotation * (Vec3d{point[0], point[1], point[2]} - centre);
  }
};

// A normalised image point, and the derivatives of its two coordinates.
struct LinearisedProjection {
  Vec2d point;
  std::array<Vec3d, 2> byLocal;  // the point in the camera's frame
  Vec2d byK1, byK2, byK3{}, byP1{}, byP2{};
};

struct PreparedLens {
  Intrinsics intrinsics;
  Vec2d byZoom;  // the focal lengths' derivative
  double byAspect;
  LensBlock mask;
  bool isPolynomial;  // as the lenses that we estimate are; they are worth derivatives in closed form

  // `further` may be null.
  PreparedLens(const Intrinsics& start, const double* block, const double* further, const LensBlock& variables);

  // NaN where the lens does not see.
  [[nodiscard]] Vec2d projectAny(const Vec3d& local) const;
  [[nodiscard]] LinearisedProjection lineariseAny(const Vec3d& local) const;

  [[nodiscard]] LinearisedProjection linearisePolynomial(const Vec3d& local) const {
    const Distortion& c = intrinsics.distortion;
    const double perDepth = 1 / local.z;
    const Vec2d ideal{local.x * perDepth, local.y * perDepth};
    const double r2 = dot(ideal, ideal);
    const Vec2d tangential{c.p2, c.p1};
    const double factor = 1 + r2 * (c.k1 + r2 * (c.k2 + r2 * c.k3)) + 2 * dot(tangential, ideal);
    const Vec2d factorByIdeal = (ideal * (c.k1 + r2 * (2 * c.k2 + 3 * r2 * c.k3)) + tangential) * 2;
    const auto byLocal = [&](const Vec2d& byIdeal) {
      return Vec3d{byIdeal.x, byIdeal.y, -dot(byIdeal, ideal)} * perDepth;
    };
    return {ideal * factor + tangential * r2,
            {byLocal(Vec2d{factor, 0} + factorByIdeal * ideal.x + ideal * (2 * c.p2)),
             byLocal(Vec2d{0, factor} + factorByIdeal * ideal.y + ideal * (2 * c.p1))},
            ideal * r2,
            ideal * (r2 * r2),
            ideal * (r2 * r2 * r2),
            ideal * (2 * ideal.y) + Vec2d{0, r2},
            ideal * (2 * ideal.x) + Vec2d{r2, 0}};
  }

  // In units of the uncertainty.
  [[nodiscard]] Vec2d residualOf(const Vec2d& point, const ReprojectionResidual& seen) const {
    return Vec2d{intrinsics.fx * point.x + (intrinsics.cx - seen.pixel.x),
                 intrinsics.fy * point.y + (intrinsics.cy - seen.pixel.y)} *
           (1.0 / seen.uncertainty);
  }

  [[nodiscard]] Vec2d residualAt(const Vec3d& local, const ReprojectionResidual& seen) const {
    return residualOf(isPolynomial ? linearisePolynomial(local).point : projectAny(local), seen);
  }
};

struct PreparedCameras {
  std::vector<PreparedPose> poses;
  std::vector<PreparedLens> lenses;

  PreparedCameras(const BundleAdjustmentProblem& problem, const BundleParameters& at);
};

// The two residuals and their rows of the Jacobian, times the root of the Cauchy loss's IRLS weight. A lens's blocks
// are padded to six.
struct LinearisedObservation {
  std::array<double, 2> residuals;
  std::array<Six, 2> byPose;
  std::array<std::array<Six, 2>, 2> byLens;  // its block, and its further terms
  std::array<Vec3d, 2> byPoint;

  RS_SHARED LinearisedObservation(const PreparedPose& pose, const PreparedLens& lens, const double* point,
                                  const ReprojectionResidual& seen, double perLossScaleSquared) {
    const Vec3d local = pose.toCamera(point);
    const LinearisedProjection at = lens.isPolynomial ? lens.linearisePolynomial(local) : lens.lineariseAny(local);
    const Vec2d residual = lens.residualOf(at.point, seen);
    const double irls = 1 / std::sqrt(1 + dot(residual, residual) * perLossScaleSquared);
    const double weight = irls / seen.uncertainty;
    residuals = {residual.x * irls, residual.y * irls};
    RS_UNROLL
    for (int axis = 0; axis < 2; ++axis) {
      const auto of = [axis](const Vec2d& both) { return axis == 0 ? both.x : both.y; };
      const double focal = weight * of({lens.intrinsics.fx, lens.intrinsics.fy});
      const Vec3d byLocal = at.byLocal[axis] * focal;
      const Vec3d byRotationVector = cross(local, byLocal);
      const Vec3d byStep = (byRotationVector - cross(pose.step, byRotationVector)) * pose.stepFactor;
      byPoint[axis] = pose.rotation.transposed() * byLocal;
      byPose[axis] = {byStep.x, byStep.y, byStep.z, -byPoint[axis].x, -byPoint[axis].y, -byPoint[axis].z};
      byLens[0][axis] = {weight * of(lens.byZoom) * of(at.point) * lens.mask[0],
                         axis == 0 ? weight * lens.mask[1] : 0,
                         axis == 1 ? weight * lens.mask[2] : 0,
                         focal * of(at.byK1) * lens.mask[3],
                         focal * of(at.byK2) * lens.mask[4],
                         0};
      byLens[1][axis] = {axis == 1 ? weight * lens.byAspect * at.point.y : 0,
                         focal * of(at.byK3),
                         focal * of(at.byP1),
                         focal * of(at.byP2),
                         0,
                         0};
    }
  }

  RS_SHARED void addToPoint(Mat3d& hessian, Vec3d& gradient) const {
    hessian = hessian + outer(byPoint[0], byPoint[0]) + outer(byPoint[1], byPoint[1]);
    gradient += byPoint[0] * residuals[0] + byPoint[1] * residuals[1];
  }
};

}  // namespace resurface

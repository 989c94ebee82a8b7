#include "geometry/bundle/bundle_problem.h"

#include <algorithm>

#include "geometry/camera/rotation.h"

namespace resurface {

// The derivatives are written out, which spares carrying 14 partials through every operation.
void BundleProblem::evaluate(const Reprojection& term, const double* const* blocks, double* residuals,
                             double** jacobians) const {
  const double weight = 1.0 / term.uncertainty;
  const auto vectorAt = [](const double* first) { return Vec3d{first[0], first[1], first[2]}; };
  const Vec3d turn = vectorAt(blocks[0]);
  LensBlock lens{};
  std::copy_n(blocks[1], lens.size(), lens.begin());
  const Mat3d rotation = toRotation({1, turn}) * startRotations[term.photo];
  const Vec3d local = rotation * (vectorAt(blocks[2]) - vectorAt(blocks[0] + 3));
  const Vec3d onPlane{local.x / local.z, local.y / local.z, 0};
  const double r2 = dot(onPlane, onPlane);
  const auto [zoom, cx, cy, k1, k2] = lens;
  const double stretch = 1 + r2 * (k1 + r2 * k2);
  for (int axis = 0; axis < 2; ++axis) {
    const double focal = zoom * (axis == 0 ? startFocals[term.lens].x : startFocals[term.lens].y);
    const double plain = focal * onPlane[axis];
    residuals[axis] = (plain * stretch + (axis == 0 ? cx - term.pixel.x : cy - term.pixel.y)) * weight;
    if (jacobians == nullptr) continue;
    const auto setRow = [&](int block, const auto& row) {
      if (jacobians[block] == nullptr) return;
      for (size_t i = 0; i < row.size(); ++i) jacobians[block][axis * row.size() + i] = row[i] * weight;
    };
    const Vec3d unit{1.0 - axis, 1.0 * axis, 0};
    const Vec3d byPlane = unit * (focal * stretch) + onPlane * (2 * plain * (k1 + 2 * r2 * k2));
    const Vec3d byLocal = Vec3d{byPlane.x, byPlane.y, -dot(byPlane, onPlane)} / local.z;
    const Vec3d bySpin = cross(local, byLocal);
    const Vec3d byTurn = (bySpin - cross(turn, bySpin)) * (2 / (1 + dot(turn, turn)));
    const Vec3d byPoint = rotation.transposed() * byLocal;
    setRow(0, PoseBlock{byTurn.x, byTurn.y, byTurn.z, -byPoint.x, -byPoint.y, -byPoint.z});
    LensBlock byLens{plain * stretch / zoom, unit.x, unit.y, plain * r2, plain * r2 * r2};
    for (size_t i = 0; i < byLens.size(); ++i) byLens[i] *= freedoms[term.lens][i];
    setRow(1, byLens);
    setRow(2, PointBlock{byPoint.x, byPoint.y, byPoint.z});
  }
}

// Ceres's own calls libm's log.
std::array<double, 3> robustLoss(double squaredError, double scale) {
  const double scaleSquared = scale * scale;
  const double growth = 1 + squaredError / scaleSquared;
  return {scaleSquared * logarithm(growth), 1 / growth, -1 / (scaleSquared * growth * growth)};
}

}  // namespace resurface

#include "densify/raster/map_frame.h"

#include "geometry/solvers/linear_solvers.h"

namespace resurface {

QuadraticMap::QuadraticMap(std::span<const Vec3d> from, std::span<const Vec3d> to)
    : fromCentre_(from[from.size() / 2]), toCentre_(to[to.size() / 2]), perReach_(1 / norm(from[0] - fromCentre_)) {
  std::array<NormalEquations<10>, 3> equations;
  for (size_t i = 0; i < from.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) equations.at(axis).add(termsOf(from[i]), (to[i] - toCentre_)[axis]);
  }
  const std::array solved{equations[0].solve(), equations[1].solve(), equations[2].solve()};
  for (size_t i = 0; i < coefficients_.size(); ++i) coefficients_[i] = {solved[0][i], solved[1][i], solved[2][i]};
}

MapFrame MapFrame::fitted(const Box& site, const std::function<void(std::span<Vec3d>)>& project) {
  constexpr int kSide = 5;
  // A flat site would leave the terms in z undetermined.
  const Box box = site.widened(0.05F * norm(site.high - site.low));
  const Vec3d step = (box.high - box.low).as<double>() / (kSide - 1.0);
  std::vector<Vec3d> inModel;
  for (int i = 0; i < kSide * kSide * kSide; ++i) {
    const Vec3i node{i % kSide, i / kSide % kSide, i / (kSide * kSide)};
    inModel.push_back(box.low.as<double>() + Vec3d{step.x * node.x, step.y * node.y, step.z * node.z});
  }
  std::vector<Vec3d> onMap = inModel;
  project(onMap);
  MapFrame frame{{inModel, onMap}, {onMap, inModel}, 0};
  for (size_t i = 0; i < inModel.size(); ++i)
    frame.worstError = greater(frame.worstError, norm(frame.toMap(inModel[i]) - onMap[i]));
  return frame;
}

}  // namespace resurface

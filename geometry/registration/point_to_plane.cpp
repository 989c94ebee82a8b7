#include "geometry/registration/point_to_plane.h"

#include "geometry/camera/rotation.h"
#include "geometry/frame/mean_over.h"
#include "geometry/solvers/linear_solvers.h"
#include "geometry/statistics.h"

namespace resurface {

Similarity pointToPlaneStep(std::span<const PointMatch> pairs, double reach, bool withScale) {
  constexpr size_t kMinPairs = 20;
  std::vector<PointMatch> near;
  std::vector<double> errors;
  for (const auto& [source, target] : pairs) {
    if (!(norm(target.position - source.position) < reach)) continue;
    near.push_back({source, target});
    errors.push_back(magnitude(dot(target.position - source.position, target.normal)));
  }
  if (near.size() < kMinPairs) return {};
  const double lossScale = greater(3 * median(errors), 1e-4 * reach);
  const Vec3d middle = meanOver(near, [](const PointMatch& pair) { return pair.source.position.as<double>(); });
  NormalEquations<7> equations;
  for (const auto& [source, target] : near) {
    const Vec3d arm = source.position.as<double>() - middle;
    const Vec3d normal = target.normal.as<double>();
    const Vec3d moment = cross(arm, normal);
    const double error = dot((target.position - source.position).as<double>(), normal);
    equations.add({moment.x, moment.y, moment.z, normal.x, normal.y, normal.z, withScale ? dot(arm, normal) : 0}, error,
                  1 / (1 + square(error / lossScale)));
  }
  const auto step = equations.solve();
  const Similarity aboutMiddle{1 + clampTo(step[6], -0.1, 0.1), toRotation({2, {step[0], step[1], step[2]}}),
                               middle + Vec3d{step[3], step[4], step[5]}};
  return aboutMiddle * Similarity{.shift = -middle};
}

}  // namespace resurface

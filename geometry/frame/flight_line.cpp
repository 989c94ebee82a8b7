#include "geometry/frame/flight_line.h"

#include "geometry/camera/rotation.h"
#include "geometry/frame/mean_over.h"
#include "geometry/solvers/linear_solvers.h"
#include "geometry/statistics.h"

namespace resurface {

double levelSpreadOf(const GpsFixes& fixes) {
  std::vector<double> distances;
  std::vector<double> rises;
  for (const std::optional<Vec3d>& position : fixes.positions) {
    if (!position) continue;
    distances.push_back(norm(Vec2d{position->x, position->y}));
    rises.push_back(magnitude(position->z));
  }
  if (distances.size() < 3) return 0;
  const double spread = quantile(distances, 0.7);
  return spread > greater(5 * quantile(rises, 0.7), kUnstatedGpsAccuracy) ? spread : 0;
}

double settleRoll(SparseModel& model, const GpsFit& fit, const Vec3d& up, double upError) {
  constexpr double kWidestLine = 0.15;  // its spread across over that along it
  const auto centreOf = [&](const CentrePrior& prior) { return model.camera(prior.photo).pose.centre; };
  const Vec3d middle = meanOver(fit.priors, centreOf);
  const Svd axes = decompose(meanOver(
      fit.priors, [&](const CentrePrior& prior) { return outer(centreOf(prior) - middle, centreOf(prior) - middle); }));
  const Vec3d line = axes.u.transposed().x;
  // Beside a line that climbs steeply it is the heading that is free, which no vertical helps.
  if (axes.values.y > square(kWidestLine) * axes.values.x || magnitude(line.z) > 0.7) return 0;
  // The errors of neighbouring fixes are alike, so they do not average out.
  const double sigma = meanOver(fit.priors, [](const CentrePrior& prior) { return norm(prior.sigma); });
  const double ofFixes = axes.values.y / square(sigma);
  const double ofOthers = 1 / square(upError);
  const Vec3d from = normalized(up - line * dot(up, line));
  const Vec3d to = normalized(Vec3d{0, 0, 1} - line * line.z);
  const double angle = std::copysign(angleBetween(from, to), dot(cross(from, to), line));
  const Mat3d roll = fromRotationVector(line * (angle * ofOthers / (ofOthers + ofFixes)));
  transform(model, {1, roll, middle - roll * middle});
  return 1 / std::sqrt(ofOthers + ofFixes);
}

}  // namespace resurface

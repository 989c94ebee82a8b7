#include "pipeline/frame/control_doubts.h"

#include <fmt/core.h>

#include "geometry/frame/mean_over.h"
#include "geometry/solvers/linear_solvers.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

// By how much an error at the control points grows towards the model's edge, as it tilts about them.
double leverageOf(const std::vector<Vec3d>& control, const SparseModel& model) {
  const Vec3d middle = meanOver(control, std::identity{});
  const Svd axes =
      decompose(meanOver(control, [&](const Vec3d& place) { return outer(place - middle, place - middle); }));
  std::vector<double> distances;
  for (const SparsePoint& point : model.points)
    distances.push_back(magnitude(dot(point.position - middle, axes.u.transposed().y)));
  return quantile(distances, 0.9) / std::sqrt(axes.values.y * static_cast<double>(control.size()));
}

}  // namespace

void doubtControl(const ControlFile& file, std::span<const SurveyedPoint> points, const ControlFit& fit,
                  const SparseModel& model, double promised, StageNotes& notes) {
  // A good survey meets its points within about two ground pixels.
  constexpr double kMaxPixels = 10;
  constexpr double kMaxLeverage = 10;
  const double pixel = groundResolutionOf(model);
  std::vector<Vec3d> control;
  double stated = promised;
  for (size_t i = 0; i < points.size(); ++i) {
    if (points[i].isCheck || !fit.points[i].error || fit.points[i].isBlunder || std::isnan(points[i].position.z))
      continue;
    control.push_back(points[i].position);
    stated = greater(stated, norm(points[i].accuracy.value_or(Vec2d{})));
  }
  // The worst control point and the worst check point, by how far they exceed what is allowed.
  struct Worst {
    double excess = 1, metres = 0;
    size_t index = 0;
  };
  std::array<Worst, 2> worst{};
  for (size_t i = 0; i < points.size(); ++i) {
    const std::optional<Vec3d>& error = fit.points[i].error;
    if (!error || fit.points[i].isBlunder) continue;
    const bool isCheck = points[i].isCheck || std::isnan(error->z);
    const double metres = norm(Vec3d{error->x, error->y, std::isnan(error->z) ? 0 : error->z});
    const double allowed = greater(kMaxPixels * pixel, 3 * greater(stated, norm(points[i].accuracy.value_or(Vec2d{}))));
    if (Worst& known = worst.at(isCheck ? 1 : 0); metres / allowed > known.excess)
      known = {metres / allowed, metres, i};
  }
  if (const Worst& check = worst[1]; check.metres > 0) {
    notes.doubts.push_back(fmt::format(
        "The check point {} is {:.2f} m off, where a pixel is {:.2g} m, so the model may be misplaced, tilted or bent: "
        "check its coordinates, or add control points round it.",
        file.points[check.index].name, check.metres, pixel));
  }
  if (const Worst& own = worst[0]; own.metres > 0) {
    notes.doubts.push_back(fmt::format(
        "The model misses the control point {} by {:.2f} m, where a pixel is {:.2g} m, so it may be tilted or out of "
        "scale: check the points' coordinates, or state their accuracy.",
        file.points[own.index].name, own.metres, pixel));
  }
  if (const double leverage = control.size() < 3 ? 0 : leverageOf(control, model); leverage > kMaxLeverage) {
    notes.doubts.push_back(
        fmt::format("The control points of {} cover so little of the site that their errors grow {:.0f} times towards "
                    "its edge: add some there.",
                    file.path.filename().string(), leverage));
  }
}

}  // namespace resurface

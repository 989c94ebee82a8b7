#include "geometry/frame/true_scale.h"

#include <map>

#include "geometry/bundle/bundle_adjustment.h"
#include "geometry/frame/marked_points.h"
#include "geometry/frame/mean_over.h"
#include "geometry/frame/world_frame.h"
#include "geometry/solvers/triangulation.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

// A bar whose ends are points of the model.
struct PlacedBar {
  std::array<SparsePoint, 2> ends;
  double length;
  size_t index;

  [[nodiscard]] double span() const { return norm(ends[0].position - ends[1].position); }
  [[nodiscard]] double scale() const { return length / span(); }
};

std::vector<PlacedBar> placeBars(const ScaleBars& bars, const SparseModel& model, uint32_t firstId) {
  std::vector<PlacedBar> placed;
  for (size_t i = 0; i < bars.bars.size(); ++i) {
    const auto& [ends, length] = bars.bars[i];
    PlacedBar bar{{}, length, i};
    for (int k = 0; k < 2; ++k) {
      bar.ends[k] = triangulate(model, bars.tracks[ends[k]], 2 * kObservationTolerance).value_or(SparsePoint{});
      bar.ends[k].id = firstId + ends[k];
    }
    if (!bar.ends[0].track.empty() && !bar.ends[1].track.empty() && bar.span() > 0) placed.push_back(std::move(bar));
  }
  return placed;
}

// Leaves out the bars of another size, or that were misread.
void dropOutliers(std::vector<PlacedBar>& bars) {
  constexpr double kMaxDeviation = 0.04;
  std::vector<double> scales(bars.size());
  std::ranges::transform(bars, scales.begin(), &PlacedBar::scale);
  const double usual = median(scales);
  std::erase_if(bars, [&](const PlacedBar& bar) { return magnitude(bar.scale() / usual - 1) > kMaxDeviation; });
}

// What the marks' own errors leave open of a bar's length, as a share of it.
double precisionOf(const PlacedBar& bar, const SparseModel& model) {
  double variance = 0;
  for (const SparsePoint& end : bar.ends) {
    Mat3d information{};
    for (const Observation& seen : end.track) {
      const Camera camera = model.camera(seen.photo);
      const Vec3d ray = end.position - camera.pose.centre;
      const double deviation = seen.uncertainty * norm(ray) / camera.intrinsics.focal();
      information =
          information + (Mat3d::identity() - outer(normalized(ray), normalized(ray))) * (1 / square(deviation));
    }
    const Vec3d along = normalized(bar.ends[1].position - bar.ends[0].position);
    variance += dot(along, information.inverse() * along);
  }
  return std::sqrt(variance) / bar.span();
}

// The weighted mean of the bars that were kept among those `found`.
ScaleFit scaleOf(const std::vector<PlacedBar>& placed, size_t found, const SparseModel& model) {
  double weights = 0;
  double scale = 0;
  for (const PlacedBar& bar : placed) {
    const double weight = 1 / square(precisionOf(bar, model));
    weights += weight;
    scale += weight * bar.scale();
  }
  scale /= weights;
  // The bars' scatter counts where it is more than their marks explain.
  const double scatter = meanOver(placed, [&](const PlacedBar& bar) { return square(bar.scale() / scale - 1); });
  const double variance = greater(1 / weights, scatter / greater(static_cast<double>(placed.size()) - 1, 1.0));
  ScaleFit fit{{}, found - placed.size(), scale, std::sqrt(variance)};
  std::ranges::transform(placed, std::back_inserter(fit.used), &PlacedBar::index);
  return fit;
}

}  // namespace

std::optional<ScaleFit> measureScale(const ScaleBars& bars, const SparseModel& model) {
  std::vector<PlacedBar> placed = placeBars(bars, model, 0);
  const size_t found = placed.size();
  if (found == 0) return std::nullopt;
  dropOutliers(placed);
  return scaleOf(placed, found, model);
}

std::optional<ScaleFit> adjustAndMeasureScale(const ScaleBars& bars, int observationsPerPhoto, SparseModel& model) {
  const uint32_t firstId = firstFreeId(model);
  std::vector<PlacedBar> placed = placeBars(bars, model, firstId);
  const size_t found = placed.size();
  if (found == 0) return std::nullopt;
  dropOutliers(placed);

  // The lengths are held only loosely: blur shrinks or swells a black square, and must not bend the model.
  const double rough = meanOver(placed, std::mem_fn(&PlacedBar::scale));
  BundleAdjustmentOptions options{.observationsPerPhoto = observationsPerPhoto,
                                  .refinePrincipalPoint = true,
                                  .solver = {.maxIterations = kIterationsToConverge}};
  std::map<uint32_t, SparsePoint> ends;
  for (const auto& [points, length, index] : placed) {
    for (const SparsePoint& end : points) ends[end.id] = end;
    options.distancePriors.push_back({points[0].id, points[1].id, length / rough, 0.01 * length / rough});
  }
  std::vector<SparsePoint> marked(ends.size());
  std::ranges::transform(ends, marked.begin(), [](const auto& entry) { return entry.second; });
  adjustWithMarks(model, marked, options);
  for (const SparsePoint& end : marked) ends[end.id] = end;
  for (PlacedBar& bar : placed) bar.ends = {ends[bar.ends[0].id], ends[bar.ends[1].id]};
  return scaleOf(placed, found, model);
}

}  // namespace resurface

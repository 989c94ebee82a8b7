#include "geometry/frame/marked_points.h"

#include <algorithm>
#include <map>

#include "geometry/solvers/triangulation.h"

namespace resurface {

uint32_t firstFreeId(const SparseModel& model) {
  return model.points.empty() ? 0 : std::ranges::max_element(model.points, {}, &SparsePoint::id)->id + 1;
}

void adjustWithMarks(SparseModel& model, std::span<SparsePoint> marked, const BundleAdjustmentOptions& options) {
  const std::vector<SparsePoint> own = model.points;
  std::ranges::copy(marked, std::back_inserter(model.points));
  bundleAdjust(model, options);
  std::ranges::copy(std::span(model.points).subspan(own.size()), marked.begin());
  model.points = retriangulate(model, own, kObservationTolerance);
  std::map<uint32_t, Rgb> colours;
  for (const SparsePoint& point : own) colours[point.id] = point.colour;
  for (SparsePoint& point : model.points) point.colour = colours[point.id];
}

}  // namespace resurface

#include "geometry/model/model_parts.h"

#include <algorithm>

#include "gpu/launch/launch.h"
#include "gpu/launch/tasks.h"

namespace resurface {

SparseModel partOf(const SparseModel& model, const std::vector<uint32_t>& photos) {
  SparseModel part{model.lenses, model.shots, {}, model.isConverged, model.rig};
  for (uint32_t photo = 0; photo < part.shots.size(); ++photo) {
    if (!std::ranges::binary_search(photos, photo)) part.shots[photo].pose.reset();
  }
  part.points = gpu::collect<SparsePoint>(model.points.size(), [&](size_t i, std::vector<SparsePoint>& kept) {
    SparsePoint point = model.points[i];
    std::erase_if(point.track, [&](const Observation& seen) { return !part.isRegistered(seen.photo); });
    if (point.track.size() >= 2) kept.push_back(std::move(point));
  });
  return part;
}

void discardPoints(SparseModel& model) {
  gpu::detail::forEachRange(model.points.size(), 1024, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) model.points[i].track = Track();
  });
  model.points = std::vector<SparsePoint>();
}

}  // namespace resurface

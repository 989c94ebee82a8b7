#include "pipeline/inspect/mark_predictions.h"

#include "geometry/solvers/triangulation.h"

namespace resurface {
namespace {

std::optional<Vec3d> placeByTiePoints(const SparseModel& model, const Observation& mark) {
  const SparsePoint* nearest = nullptr;
  float minimum = INFINITY;
  for (const SparsePoint& point : model.points) {
    const auto seen = std::ranges::find(point.track, mark.photo, &Observation::photo);
    if (seen == point.track.end() || norm(seen->pixel - mark.pixel) >= minimum) continue;
    minimum = norm(seen->pixel - mark.pixel);
    nearest = &point;
  }
  if (nearest == nullptr) return std::nullopt;
  const Camera camera = model.camera(mark.photo);
  const Vec3d ray =
      camera.pose.rotation.transposed() * normalized(camera.intrinsics.unproject(mark.pixel.as<double>()));
  return camera.pose.centre + ray * norm(nearest->position - camera.pose.centre);
}

// Marks that agree outvote a wrong one, which then shows its whole error. Two that disagree share theirs.
std::optional<Vec3d> placeOfMarks(const SparseModel& model, const Track& marks) {
  for (const double tolerance : {kObservationTolerance, 1e4}) {
    if (const std::optional<SparsePoint> point = triangulate(model, marks, tolerance)) return point->position;
  }
  return placeByTiePoints(model, marks.front());
}

}  // namespace

std::map<uint32_t, Vec2d> predictMarks(const SparseModel& model, Track marks) {
  std::erase_if(marks, [&](const Observation& mark) { return !model.isRegistered(mark.photo); });
  const std::optional<Vec3d> place = marks.empty() ? std::nullopt : placeOfMarks(model, marks);
  std::map<uint32_t, Vec2d> pixels;
  if (!place) return pixels;
  for (const uint32_t photo : model.registeredPhotos()) {
    const Camera camera = model.camera(photo);
    const std::optional<Vec2d> at = camera.project(*place);
    if (!at) continue;
    const bool isInFrame =
        at->x >= 0 && at->y >= 0 && at->x < camera.intrinsics.width && at->y < camera.intrinsics.height;
    if (isInFrame || std::ranges::count(marks, photo, &Observation::photo) > 0) pixels[photo] = *at;
  }
  return pixels;
}

}  // namespace resurface

#include "densify/depth/redundant_photos.h"

#include "geometry/camera/rotation.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

// The distance of each photo's nearer points, or 0 if it has none.
std::vector<double> nearDistancesOf(const SparseModel& model) {
  const size_t stride = model.points.size() / (100 * model.shots.size()) + 1;
  std::vector<std::vector<double>> distances(model.shots.size());
  for (size_t i = 0; i < model.points.size(); i += stride) {
    for (const Observation& seen : model.points[i].track)
      distances[seen.photo].push_back(norm(model.points[i].position - model.shots[seen.photo].pose.value().centre));
  }
  std::vector<double> near;
  near.reserve(distances.size());
  for (const std::vector<double>& own : distances) near.push_back(own.empty() ? 0 : quantile(own, 0.25));
  return near;
}

// Given cameras often have a lens each.
bool areAlike(const Intrinsics& a, const Intrinsics& b) {
  return a.width == b.width && a.height == b.height && magnitude(a.focal() / b.focal() - 1) < 0.03;
}

}  // namespace

std::vector<uint32_t> photosWorthAMap(const SparseModel& model, double minStep) {
  // Fusion needs several views of each place, so with fewer maps than this, all count.
  constexpr size_t kMinMaps = 40;
  constexpr double kMaxTurn = 0.1;  // of the frame's longer side
  std::vector<uint32_t> photos = model.registeredPhotos();
  if (photos.size() <= kMinMaps) return photos;
  const std::vector<double> distances = nearDistancesOf(model);
  // A sharp frame has more tie points than a blurred one beside it.
  const std::vector<int> counts = model.observationsPerPhoto();
  std::ranges::stable_sort(photos, std::greater{}, [&](uint32_t photo) { return counts[photo]; });
  std::vector<uint32_t> kept;
  for (const uint32_t photo : photos) {
    const Camera own = model.camera(photo);
    const double maxTurn = kMaxTurn * own.intrinsics.longerSide() / own.intrinsics.focal();
    const auto isTwin = [&](uint32_t other) {
      const Pose& pose = model.shots[other].pose.value();
      return norm(pose.centre - own.pose.centre) < minStep * distances[photo] &&
             areAlike(model.intrinsicsOf(other), own.intrinsics) &&
             angleBetween(pose.rotation, own.pose.rotation) < maxTurn;
    };
    if (std::ranges::none_of(kept, isTwin)) kept.push_back(photo);
  }
  std::ranges::sort(kept);
  return kept.size() < kMinMaps ? model.registeredPhotos() : kept;
}

}  // namespace resurface

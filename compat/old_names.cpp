#include "compat/old_names.h"

#include "compat/gps.h"
#include "densify/texture/gains.h"
#include "geometry/voting/morton_order.h"
#include "geometry/voting/neighbours.h"
#include "matching/structure_from_motion.h"

namespace resurface {
namespace {

std::optional<PlaceFit> placeFitOf(const std::optional<GpsFit>& fit) {
  if (!fit) return std::nullopt;
  PlaceFit old{fit->similarity, fit->typicalError, fit->outliers};
  old.outliers.insert(old.outliers.end(), fit->heightOutliers.begin(), fit->heightOutliers.end());
  std::ranges::sort(old.outliers);
  return old;
}

}  // namespace

std::optional<PlaceFit> anchorToPlaces(SparseModel& model, const Photos& photos,
                                       std::vector<std::optional<Vec3d>> places, const SparseOptions& options) {
  return placeFitOf(anchorToGps(model, photos, {std::move(places)}, options));
}

Sightings findSightings(const HostMesh& mesh, std::span<const TextureView> views) {
  const FaceObservations found = findFaceObservations(mesh, views);
  Sightings lists;
  for (size_t face = 0; face < found.size(); ++face) lists.emplace_back(found[face].begin(), found[face].end());
  return lists;
}

std::optional<PlaceFit> fitToPlaces(const SparseModel& model, std::span<const std::optional<Vec3d>> places) {
  return placeFitOf(fitToGps(model, {{places.begin(), places.end()}}));
}

void levelExposures(const Sightings& sightings, std::span<TextureView> views) { compensateGains(sightings, views); }

OrderedCloud orderByPlace(const Buffer<Point>& points, float footprints) {
  return sortInMortonOrder(points, footprints);
}

OrderedCloud orderByPlace(const Buffer<Point>& points, float footprints, const std::optional<Cube>& cube) {
  return sortInMortonOrder(points, footprints, cube);
}

OrderedSites orderByPlace(const Sites& sites) { return sortInMortonOrder(sites); }

}  // namespace resurface

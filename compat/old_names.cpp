#include "compat/old_names.h"

#include "densify/texture/sightings.h"
#include "geometry/voting/morton_order.h"
#include "geometry/voting/neighbours.h"
#include "matching/structure_from_motion.h"

namespace resurface {

std::optional<PlaceFit> anchorToPlaces(SparseModel& model, const Photos& photos,
                                       std::vector<std::optional<Vec3d>> places, const SparseOptions& options) {
  return anchorToGps(model, photos, std::move(places), options);
}

Sightings findSightings(const HostMesh& mesh, std::span<const TextureView> views) {
  return findFaceObservations(mesh, views);
}

std::optional<PlaceFit> fitToPlaces(const SparseModel& model, std::span<const std::optional<Vec3d>> places) {
  return fitToGps(model, places);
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

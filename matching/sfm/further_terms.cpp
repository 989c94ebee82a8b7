#include "matching/sfm/further_terms.h"

#include <numeric>

#include "geometry/bundle/bundle_adjustment.h"
#include "geometry/bundle/lens_terms.h"
#include "geometry/solvers/triangulation.h"
#include "matching/sfm/registration.h"

namespace resurface {
namespace {

// A change of lens leaves the poses many pixels off.
void adjustWidely(SparseModel& model, std::span<const Track> tracks, double widening) {
  model.points = triangulate(model, tracks, widening * kObservationTolerance);
  bundleAdjust(model,
               {.observationsPerPhoto = 150, .refinePrincipalPoint = true, .solver = {.lossScale = widening / 2}});
}

bool extendAndAdjust(SparseModel& model, std::span<const Track> tracks) {
  if (!extendLenses(model)) return false;
  for (const double widening : {32, 8, 2}) adjustWidely(model, tracks, widening);
  model.points = triangulate(model, tracks, kObservationTolerance);
  return true;
}

double observationsIn(const SparseModel& model) {
  const std::vector<int> counts = model.observationsPerPhoto();
  return std::accumulate(counts.begin(), counts.end(), 0.0);
}

}  // namespace

void tryFurtherLensTerms(const SparseModel& start, std::span<const Track> tracks, SparseModel& model) {
  if (model.lenses.size() > start.lenses.size()) {
    SparseModel shared{start.lenses, model.shots, {}};
    for (const uint32_t photo : model.registeredPhotos())
      shared.lenses[start.shots[photo].lens].intrinsics = model.intrinsicsOf(photo);
    for (size_t photo = 0; photo < shared.shots.size(); ++photo) shared.shots[photo].lens = start.shots[photo].lens;
    adjustWidely(shared, tracks, 32);
    // The adjustment has moved only a sample of the points.
    shared.points = triangulate(shared, tracks, 32 * kObservationTolerance);
    if (extendAndAdjust(shared, tracks) && observationsIn(shared) >= observationsIn(model) &&
        shared.meanReprojectionError() < model.meanReprojectionError()) {
      model = std::move(shared);
      return;
    }
  }
  extendAndAdjust(model, tracks);
}

}  // namespace resurface

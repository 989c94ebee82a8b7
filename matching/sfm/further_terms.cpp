#include "matching/sfm/further_terms.h"

#include <numeric>

#include "geometry/bundle/bundle_adjustment.h"
#include "geometry/bundle/lens_terms.h"
#include "geometry/bundle/point_choice.h"
#include "geometry/solvers/triangulation.h"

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

bool dropNeedlessDistortion(std::span<const Track> tracks, SparseModel& model) {
  constexpr double kMinGain = 0.04;
  constexpr double kPlainlyDistorted = 0.02;  // the share by which a corner moves
  constexpr int kObservations = 100;
  const auto mayBePlain = [&](uint32_t photo) {
    const Lens& lens = model.lenses[model.shots[photo].lens];
    const auto& [width, height, fx, fy, cx, cy, terms] = lens.intrinsics;
    const double r2 = (square(cx) + square(cy)) / square(fx);
    return lens.source == Lens::Source::Guess && terms == Distortion{terms.k1, terms.k2} &&
           magnitude(r2 * (terms.k1 + r2 * terms.k2)) < kPlainlyDistorted;
  };
  if (model.points.empty() || !std::ranges::all_of(model.registeredPhotos(), mayBePlain)) return false;
  SparseModel trial{model.lenses, model.shots, {}};
  for (const uint32_t i : choosePoints(model, kObservations, {})) trial.points.push_back(model.points[i]);
  BundleAdjustmentOptions options{.observationsPerPhoto = 100 * kObservations, .refinePrincipalPoint = true};
  const double distorted = bundleAdjust(trial, options).finalCost;
  for (Lens& lens : trial.lenses) lens.intrinsics.distortion = {};
  options.refineDistortion = false;
  const double plain = bundleAdjust(trial, options).finalCost;
  if (plain > (1 + kMinGain) * distorted) return false;
  model = {std::move(trial.lenses), std::move(trial.shots), {}};
  model.points = triangulate(model, tracks, kObservationTolerance);
  return true;
}

}  // namespace resurface

#include "matching/sfm/camera_checks.h"

#include <set>

#include "geometry/bundle/bundle_adjustment.h"
#include "geometry/model/pose_precision.h"
#include "geometry/solvers/triangulation.h"
#include "geometry/statistics.h"
#include "matching/descriptors/retrieval.h"
#include "matching/pairs/still_matches.h"
#include "matching/tracks/tracks.h"

namespace resurface {
namespace {

// A headset's poses are each off by a few pixels, which polishing corrects. They reach 4 uncertainties.
constexpr double kGivenSlack = 3;
constexpr double kMaxGivenError = 6;

// Whether the photos also match as the model has them, in points that a third confirms. Then their first matches were
// those of a repeated pattern.
bool matchesOtherwise(const SparseModel& model, const PairAgreement& pair) {
  const auto isShared = [&](const SparsePoint& point) {
    const auto isSeenIn = [&](uint32_t photo) {
      return std::ranges::binary_search(point.track, photo, {}, &Observation::photo);
    };
    return point.track.size() >= 3 && isSeenIn(pair.first) && isSeenIn(pair.second);
  };
  return pair.error >= kFarOff &&
         static_cast<double>(std::ranges::count_if(model.points, isShared)) > (pair.matches - pair.explained) / 2;
}

CameraFaults faultsOf(const SparseModel& model, const std::vector<PairAgreement>& pairs) {
  CameraFaults faults;
  faults.explainedShare = usualShareExplained(pairs);
  faults.isLensWrong = faults.explainedShare < kMinShareExplained;
  if (!faults.isLensWrong) faults.contradictions = contradictionsIn(pairs);
  std::erase_if(faults.contradictions, [&](const PairAgreement& pair) { return matchesOtherwise(model, pair); });
  return faults;
}

// Neighbours by name, and by their look, which a wrong pose cannot sway.
ViewGraph matchAfresh(Device device, const SparseModel& model, const MatchedPhotos& input) {
  std::vector<Features> features(input.features.size());
  gpu::forEachTask(features.size(), [&](size_t i) { features[i] = mostRepeatableOf(input.features[i]); });
  const std::vector<std::vector<uint32_t>> similar = findSimilarPhotos(device, features, 3);
  std::set<PhotoPair> pairs;
  for (uint32_t photo = 0; photo < features.size(); ++photo) {
    if (photo > 0) pairs.emplace(photo - 1, photo);
    for (const uint32_t other : similar[photo]) pairs.emplace(lesser(photo, other), greater(photo, other));
  }
  ViewGraph graph{
      observationsOf(features),
      matchPairsWithLenses(device, features, std::vector(pairs.begin(), pairs.end()), model, input.matchOptions)};
  takeStillPairs(graph);
  return graph;
}

SparseModel withAdjustedPoses(SparseModel model, std::span<const Track> tracks) {
  for (const double widening : {16, 4, 2}) {
    model.points = triangulate(model, tracks, widening * kObservationTolerance);
    bundleAdjust(model, {.observationsPerPhoto = 150,
                         .refineFocalLength = false,
                         .refineDistortion = false,
                         .solver = {.maxIterations = 8, .lossScale = widening / 2}});
  }
  model.points = triangulate(model, tracks, kObservationTolerance);
  return model;
}

// Nothing unless it differs and fits clearly better, since flat ground leaves a focal length free to wander.
std::optional<double> betterFocalFactor(const SparseModel& adjusted) {
  SparseModel zoomed = adjusted;
  for (Lens& lens : zoomed.lenses) lens.source = Lens::Source::Guess;
  const BundleSummary summary = bundleAdjust(zoomed, {.observationsPerPhoto = 150, .refineDistortion = false});
  std::vector<double> factors;
  for (const uint32_t photo : adjusted.registeredPhotos())
    factors.push_back(zoomed.intrinsicsOf(photo).focal() / adjusted.intrinsicsOf(photo).focal());
  if (magnitude(median(factors) - 1) < 0.04 || !(summary.finalCost < 0.92 * summary.initialCost)) return std::nullopt;
  return median(factors);
}

// Those whose given poses cannot fit the points that three or more photos agree on after adjustment.
std::vector<uint32_t> misplacedPhotos(const SparseModel& given, const SparseModel& adjusted) {
  constexpr size_t kMinPoints = 20;
  constexpr double kAnyError = 1e4;
  std::vector<std::vector<double>> errors(given.shots.size());
  for (const SparsePoint& point : adjusted.points) {
    if (point.track.size() < 3) continue;
    const std::optional<SparsePoint> asGiven = triangulate(given, point.track, kAnyError);
    for (const Observation& seen : point.track)
      errors[seen.photo].push_back(asGiven ? given.reprojectionError(asGiven->position, seen) / seen.uncertainty
                                           : kAnyError);
  }
  std::vector<uint32_t> photos;
  for (uint32_t photo = 0; photo < errors.size(); ++photo) {
    if (errors[photo].size() >= kMinPoints && median(errors[photo]) > kMaxGivenError) photos.push_back(photo);
  }
  std::ranges::stable_sort(photos, std::greater{}, [&](uint32_t photo) { return median(errors[photo]); });
  return photos;
}

}  // namespace

CameraFaults checkEstimatedCameras(const SparseModel& model, const MatchedPhotos& input) {
  ViewGraph graph{observationsOf(input.features), {}};
  for (const ViewPair& pair : input.pairs) graph.pairs.push_back({pair.first, pair.second, {}, pair.matches, {}});
  takeStillPairs(graph);
  CameraFaults faults = faultsOf(model, agreementOf(model, graph));
  faults.isUnconverged = !model.isConverged;
  faults.seemsSpherical = std::ranges::any_of(model.lenses, [&](const Lens& lens) {
    const Intrinsics& found = lens.intrinsics;
    return found.width == 2 * found.height && !found.distortion.spherical && faults.isLensWrong;
  });
  // Alignment has left out those over the limits, and GPS may since have moved the others a little.
  faults.weakPhotos = loosePhotosOf(model, 1.25);
  return faults;
}

CameraFaults checkGivenCameras(Device device, const SparseModel& model, const MatchedPhotos& input) {
  const ViewGraph graph = matchAfresh(device, model, input);
  CameraFaults faults = faultsOf(model, agreementOf(model, graph, kGivenSlack));
  // Epipolar lines miss a shift along the baseline, and most of a wrong focal length. Adjustment shows both.
  const SparseModel adjusted =
      withAdjustedPoses({model.lenses, model.shots, {}}, buildTracks(graph.features, graph.pairs, false));
  faults.focalFactor = betterFocalFactor(adjusted);
  if (!faults.focalFactor && !faults.isLensWrong) faults.misplacedPhotos = misplacedPhotos(model, adjusted);
  return faults;
}

}  // namespace resurface

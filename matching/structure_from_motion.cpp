#include "matching/structure_from_motion.h"

#include "features/filters/grey.h"
#include "geometry/averaging/global_poses.h"
#include "geometry/bundle/bundle_adjustment.h"
#include "geometry/solvers/focal_length.h"
#include "geometry/solvers/resection.h"
#include "geometry/solvers/triangulation.h"
#include "geometry/statistics.h"
#include "gpu/cache/shelf.h"
#include "matching/patch_alignment.h"
#include "matching/tracks.h"

namespace resurface {
namespace {

// In units of an observation's uncertainty. A true observation seldom lies further off.
constexpr double kTolerance = 4;
constexpr int kLeastObservations = 15;  // fewer may agree on a pose by chance

void dropWeakPhotos(SparseModel& model) {
  const std::vector<int> counts = model.observationsPerPhoto();
  for (size_t photo = 0; photo < counts.size(); ++photo) {
    if (counts[photo] < kLeastObservations) model.shots[photo].pose.reset();
  }
}

// Averaged poses can be tens of pixels off, so the tolerance closes in step by step.
void refineRoughPoses(SparseModel& model, std::span<const Track> tracks) {
  for (const double widening : {8, 3, 1}) {
    model.points = triangulate(model, tracks, widening * kTolerance);
    bundleAdjust(model, {.observationsPerPhoto = 100, .solver = {.lossScale = widening}});
  }
  model.points = triangulate(model, tracks, kTolerance);
}

bool focalLengthsMoved(const SparseModel& before, const SparseModel& after) {
  return !std::ranges::equal(before.lenses, after.lenses, [](const Lens& a, const Lens& b) {
    return magnitude(a.intrinsics.focal() / b.intrinsics.focal() - 1) < 0.05;
  });
}

// Resects the unregistered photos against the points that they see. Returns whether any gained a pose.
bool resectMissing(SparseModel& model, std::span<const Track> tracks) {
  std::vector<std::vector<PointBearing>> observations(model.shots.size());
  std::vector<double> uncertainties(model.shots.size());
  for (const Track& track : tracks) {
    if (std::ranges::all_of(track, [&](const Observation& seen) { return model.isRegistered(seen.photo); })) continue;
    const std::optional<SparsePoint> point = triangulate(model, track, kTolerance);
    for (const Observation& seen : track) {
      if (!point || model.isRegistered(seen.photo)) continue;
      const Intrinsics& lens = model.intrinsicsOf(seen.photo);
      observations[seen.photo].push_back({point->position, lens.bearing(seen.pixel.as<double>())});
      uncertainties[seen.photo] += seen.uncertainty / lens.focal();
    }
  }
  const size_t before = model.registeredPhotos().size();
  gpu::forEachTask(observations.size(), [&](size_t photo) {
    const size_t count = observations[photo].size();
    if (count < kLeastObservations) return;
    const double threshold = 2 * kTolerance * uncertainties[photo] / static_cast<double>(count);
    const auto found = estimateAbsolutePose(observations[photo], {threshold, 50, 2000, static_cast<uint32_t>(photo)});
    if (found && found->inliers.size() >= std::clamp<size_t>(count / 5, kLeastObservations, 2 * kLeastObservations)) {
      model.shots[photo].pose = found->model;
    }
  });
  return model.registeredPhotos().size() > before;
}

// The poses give truer epipolar lines than any one pair did. Along them new matches are found,
// and off them lie the old ones that only fitted a repeated pattern.
std::vector<ViewPair> matchAgain(Device device, const SparseModel& model, const ViewGraph& graph,
                                 const MatchedPhotos& input) {
  const auto photosOf = [](const ViewPair& pair) { return PhotoPair(pair.first, pair.second); };
  std::vector<PhotoPair> overlapping(graph.pairs.size());
  std::ranges::transform(graph.pairs, overlapping.begin(), photosOf);
  MatchOptions options = input.matchOptions;
  options.minMatches = 0;
  std::vector<ViewPair> pairs = matchPairsWithCameras(device, input.features, overlapping, model, options);
  gpu::forEachTask(pairs.size(), [&](size_t i) {
    ViewPair& pair = pairs[i];
    for (const Match& match : std::ranges::lower_bound(graph.pairs, photosOf(pair), {}, photosOf)->matches) {
      const auto [first, second] = graph.pixelsOf(pair, match);
      const Correspondence pixels{model.intrinsicsOf(pair.first).undistort(first),
                                  model.intrinsicsOf(pair.second).undistort(second)};
      const double tolerance = kTolerance * graph.features[pair.first][match.first].uncertainty;
      if (epipolarResidual(pair.fundamental, pixels).sampsonSquared() < square(tolerance))
        pair.matches.push_back(match);
    }
  });
  return pairs;
}

std::vector<Track> alignedTracks(const SparseModel& model, const Photos& photos) {
  const Shelf<Image<uint8_t>> greys("grey", Device::Cpu, photos.size(),
                                    [&](size_t i) { return toGrey(*photos[i].pixels); });
  return alignTracks(model, greys.source());
}

// The sigmas are the fixes' root mean square distances from their cameras; east and north share one.
std::vector<CentrePrior> centrePriorsOf(const SparseModel& model, std::span<const std::optional<Vec3d>> fixes) {
  constexpr double kLeastError = 0.1;  // metres; a chance fit must not make the priors rigid
  Vec2d sumOfSquares{};
  double count = 0;
  for (const uint32_t photo : model.registeredPhotos()) {
    if (!fixes[photo]) continue;
    const Vec3d offset = model.camera(photo).pose.centre - *fixes[photo];
    sumOfSquares = sumOfSquares + Vec2d{(square(offset.x) + square(offset.y)) / 2, square(offset.z)};
    ++count;
  }
  const double sideways = std::sqrt(sumOfSquares.x / count) + kLeastError;
  const Vec3d sigma{sideways, sideways, std::sqrt(sumOfSquares.y / count) + kLeastError};
  std::vector<CentrePrior> priors;
  for (const uint32_t photo : model.registeredPhotos()) {
    if (fixes[photo]) priors.push_back({photo, *fixes[photo], sigma});
  }
  return priors;
}

void colourPoints(SparseModel& model, const Photos& photos) {
  const auto middleOf = [](const SparsePoint& point) { return point.track[point.track.size() / 2]; };
  std::vector<std::vector<SparsePoint*>> pointsOfPhotos(photos.size());
  for (SparsePoint& point : model.points) pointsOfPhotos[middleOf(point).photo].push_back(&point);
  std::erase_if(pointsOfPhotos, [](const std::vector<SparsePoint*>& points) { return points.empty(); });
  gpu::forEachTask(pointsOfPhotos.size(), [&](size_t i) {
    const HeldPhoto photo = photos[middleOf(*pointsOfPhotos[i][0]).photo];
    for (SparsePoint* point : pointsOfPhotos[i]) {
      const Vec2f at = middleOf(*point).pixel;
      point->colour = photo.pixels->view().clamped(roundToInt(at.x), roundToInt(at.y));
    }
  });
}

}  // namespace

SparseModel estimateCameras(Device device, SparseModel start, const MatchedPhotos& input, const SparseOptions& options,
                            const Progress& progress) {
  const auto& [photos, features, pairs, matchOptions] = input;

  const auto report = [&](size_t step) {
    if (progress) progress(step, 4);
  };
  const ViewGraph graph{observationsOf(features), {pairs.begin(), pairs.end()}};
  estimateFocalLengths(start, graph);

  // Relative poses rest on the focal lengths, so they are found again if the adjustment moves those.
  SparseModel model = start;
  std::vector<Track> tracks;
  for (int attempt = 0; attempt < 3; ++attempt) {
    tracks = buildTracks(graph.features, estimateGlobalPoses(model, graph));
    refineRoughPoses(model, tracks);
    if (!focalLengthsMoved(start, model)) break;
    start.lenses = model.lenses;
  }
  report(1);

  dropWeakPhotos(model);
  // Matches from the epipolar band are often wrong, so resection turns to them only when the others run out.
  for (const bool withBand : {false, true}) {
    if (model.registeredPhotos().size() == model.shots.size()) break;
    tracks = buildTracks(graph.features, graph.pairs, withBand);
    while (resectMissing(model, tracks)) {
      model.points = triangulate(model, tracks, 2 * kTolerance);
      bundleAdjust(model, {.observationsPerPhoto = 150, .solver = {.lossScale = 2}});
    }
  }

  model.points = std::vector<SparsePoint>();
  if (options.rematch) {
    tracks = std::vector<Track>();  // frees them first
    tracks = buildTracks(graph.features, matchAgain(device, model, graph, input));
  }
  model.points = triangulate(model, tracks, kTolerance);
  report(2);

  if (options.alignPatches) {
    tracks = alignedTracks(model, photos);
    model.points = triangulate(model, tracks, 4 * kTolerance);
    bundleAdjust(model, {.observationsPerPhoto = 150, .refinePrincipalPoint = true, .solver = {.lossScale = 2}});
    model.points = triangulate(model, tracks, kTolerance);
  }
  report(3);
  bundleAdjust(
      model,
      {.observationsPerPhoto = options.observations, .refinePrincipalPoint = true, .solver = {.maxIterations = 10}});
  dropWeakPhotos(model);
  model.points = triangulate(model, tracks, kTolerance);
  colourPoints(model, photos);
  report(4);
  return model;
}

std::optional<GpsFit> anchorToGps(SparseModel& model, const Photos& photos, std::vector<std::optional<Vec3d>> fixes,
                                  const SparseOptions& options) {
  std::optional<GpsFit> fit = fitToGps(model, fixes);
  if (!fit) return std::nullopt;
  transform(model, fit->similarity);
  for (const auto& [photo, distance] : fit->outliers) fixes[photo].reset();
  const std::vector<SparsePoint> points = model.points;
  // The errors are judged anew as the model straightens; a drone's heights are far better than its positions.
  for (int round = 0; round < 3; ++round) {
    // Fixes unbend a model through its distortion; on flat ground they would drag the focal length along. The
    // unbending follows a long, curved valley of the cost, where a step may gain little.
    bundleAdjust(model, {.observationsPerPhoto = options.observations / 3,
                         .refineFocalLength = false,
                         .centrePriors = centrePriorsOf(model, fixes),
                         .solver = {.maxIterations = 20, .functionTolerance = 1e-4, .useNonmonotonicSteps = true}});
    model.points = retriangulate(model, points, kTolerance);
  }

  colourPoints(model, photos);
  if (const std::optional<GpsFit> adjusted = fitToGps(model, fixes)) fit->typicalError = adjusted->typicalError;
  return fit;
}

SparseModel triangulateWithCameras(SparseModel model, const MatchedPhotos& input) {
  const auto& [photos, features, pairs, matchOptions] = input;

  model.points = triangulate(model, buildTracks(observationsOf(features), pairs), kTolerance);
  // Any match along an epipolar line triangulates; only a third photo shows that it is right.
  const auto isUnconfirmed = [](const SparsePoint& point) { return point.track.size() < 3; };
  if (model.registeredPhotos().size() > 3) std::erase_if(model.points, isUnconfirmed);
  colourPoints(model, photos);
  return model;
}

std::optional<std::vector<Shot>> polishPoses(const SparseModel& model, const Photos& photos) {
  SparseModel sample{model.lenses, model.shots, evenSample(model.points, 100 * model.shots.size())};
  sample.points = triangulate(sample, alignedTracks(sample, photos), 8 * kTolerance);
  if (sample.points.empty()) return std::nullopt;
  const auto typical = [&](const auto& valueOf) {
    std::vector<double> values;
    for (const SparsePoint& point : sample.points) values.push_back(valueOf(point));
    return median(values);
  };
  const auto errorOf = [&](const SparsePoint& point) { return sample.meanReprojectionError(point); };
  const double before = typical(errorOf);
  const double distance = typical(
      [&](const SparsePoint& point) { return norm(point.position - sample.camera(point.track[0].photo).pose.centre); });
  // About a pixel's worth of rotation, and a few of translation.
  bundleAdjust(sample, {.observationsPerPhoto = 1000,
                        .refineFocalLength = false,
                        .refineDistortion = false,
                        .startPosePrior = StartPosePrior{.rotationSigma = 0.001, .centreSigma = 0.003 * distance},
                        .solver = {.lossScale = 2}});
  // Any adjustment gains a little by fitting the noise.
  if (typical(errorOf) > 0.7 * before) return std::nullopt;
  return sample.shots;
}

WarpFit estimateWarps(const SparseModel& model, const Photos& photos, bool isAligned) {
  constexpr size_t kPointsPerPhoto = 500;  // some 20 observations to each node of a warp
  SparseModel sample{model.lenses, model.shots, evenSample(model.points, kPointsPerPhoto * model.shots.size())};
  if (!isAligned) sample.points = triangulate(sample, alignedTracks(sample, photos), 4 * kTolerance);
  return fitWarps(sample);
}

}  // namespace resurface

#include "matching/sfm/structure_from_motion.h"

#include "features/filters/grey.h"
#include "geometry/bundle/bundle_adjustment.h"
#include "geometry/model/pair_agreement.h"
#include "geometry/model/photo_groups.h"
#include "geometry/solvers/epipolar_points.h"
#include "geometry/solvers/triangulation.h"
#include "geometry/statistics.h"
#include "gpu/cache/item_cache.h"
#include "matching/pairs/still_matches.h"
#include "matching/sfm/bridging.h"
#include "matching/sfm/further_terms.h"
#include "matching/sfm/registration.h"
#include "matching/sfm/rough_cameras.h"
#include "matching/tracks/patch_alignment.h"
#include "matching/tracks/tracks.h"

namespace resurface {
namespace {

constexpr double kTolerance = kObservationTolerance;

// The poses give truer epipolar lines than any one pair did. Along them new matches are found,
// and off them lie the old ones that only fitted a repeated pattern.
std::vector<ViewPair> matchAgain(Device device, const SparseModel& model, const ViewGraph& graph,
                                 const MatchedPhotos& input) {
  std::vector<PhotoPair> overlapping(graph.pairs.size());
  std::ranges::transform(graph.pairs, overlapping.begin(), photosOf);
  MatchOptions options = input.matchOptions;
  options.minMatches = 0;
  std::vector<ViewPair> pairs = matchPairsWithCameras(device, input.features, overlapping, model, options);
  gpu::forEachTask(pairs.size(), [&](size_t i) {
    ViewPair& pair = pairs[i];
    for (const Match& match : std::ranges::lower_bound(graph.pairs, photosOf(pair), {}, photosOf)->matches) {
      const auto [first, second] = graph.pixelsOf(pair, match);
      const double tolerance = kTolerance * graph.features[pair.first][match.first].uncertainty;
      if (epipolarErrorSquared(model.intrinsicsOf(pair.first), model.intrinsicsOf(pair.second), pair.fundamental, first,
                               second) < square(tolerance))
        pair.matches.push_back(match);
    }
    if (!input.mayMatch) return;
    std::erase_if(pair.bandMatches, [&](const Match& match) {
      return !input.mayMatch(graph.features[pair.first][match.first], graph.features[pair.second][match.second]);
    });
  });
  return pairs;
}

// A repeated pattern gives links too, but seldom several that one placing of the group explains.
bool holdsBridges(const SparseModel& model, const ViewGraph& graph, const std::vector<PhotoPair>& bridges) {
  constexpr int kMinBridges = 3;
  const std::vector<PairAgreement> pairs = agreementOf(model, graph);
  const auto isBridge = [&](const PairAgreement& pair) {
    return std::ranges::count(bridges, PhotoPair{pair.first, pair.second}) > 0;
  };
  const auto holds = [&](const PairAgreement& pair) { return isBridge(pair) && pair.explained > 0.7 * pair.matches; };
  return std::ranges::count_if(pairs, holds) >= greater<int64_t>(kMinBridges, std::ssize(bridges) / 2) &&
         std::ranges::none_of(contradictionsIn(pairs), isBridge);
}

// Tries the largest groups in turn, and keeps each that joins.
void joinGroups(Device device, const SparseModel& start, const MatchedPhotos& input, bool triesFisheye,
                SparseModel& model, ViewGraph& graph) {
  constexpr size_t kMaxGroups = 3;
  const std::vector<std::vector<uint32_t>> groups = groupsOutside(model, graph.pairs);
  for (const std::vector<uint32_t>& group : std::span(groups).first(lesser(groups.size(), kMaxGroups))) {
    const std::vector<uint32_t> registered = model.registeredPhotos();
    if (registered.empty() || std::ranges::any_of(group, [&](uint32_t photo) { return model.isRegistered(photo); }))
      continue;
    ViewGraph bridged = graph;
    const std::vector<PhotoPair> bridges = addBridges(device, start, input, group, registered, bridged);
    if (bridges.empty()) continue;
    SparseModel joined = estimateRoughCameras(start, bridged, triesFisheye);
    if (joined.registeredPhotos().size() <= registered.size() || !holdsBridges(joined, bridged, bridges)) continue;
    model = std::move(joined);
    graph = std::move(bridged);
  }
}

std::vector<Track> alignedTracks(const SparseModel& model, const Photos& photos) {
  const ItemCache<Image<uint8_t>> greys("grey", Device::Cpu, photos.size(),
                                        [&](size_t i) { return toGrey(*photos[i].pixels); });
  return alignTracks(model, greys.source());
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

SparseModel estimateCameras(Device device, SparseModel start, const MatchedPhotos& input, const SfmOptions& options,
                            const Progress& progress) {
  const Photos& photos = input.photos;
  const auto report = [&](size_t step) {
    if (progress) progress(step, 4);
  };
  ViewGraph graph{observationsOf(input.features), {input.pairs.begin(), input.pairs.end()}};
  SparseModel model = std::move(start);
  const SparseModel lenses = model;
  model = estimateRoughCameras(lenses, graph, options.triesFisheye);
  if (options.bridge) joinGroups(device, lenses, input, options.triesFisheye, model, graph);
  report(1);

  model.points = std::vector<SparsePoint>();
  std::vector<Track> tracks = [&] {
    std::vector<ViewPair> found = options.rematch ? matchAgain(device, model, graph, input) : graph.pairs;
    dropStillMatches(model, graph.features, found);
    graph.pairs = std::vector<ViewPair>();
    return buildTracks(std::exchange(graph.features, {}), found);
  }();
  // The old points go first, since on a large set this is the stage's peak of memory.
  const auto triangulateAnew = [&](double tolerance) {
    model.points = std::vector<SparsePoint>();
    model.points = triangulate(model, tracks, tolerance);
  };
  triangulateAnew(kTolerance);
  report(2);

  if (options.alignPatches) {
    tracks = std::vector<Track>();
    tracks = alignedTracks(model, photos);
    triangulateAnew(4 * kTolerance);
    bundleAdjust(model, {.observationsPerPhoto = 150, .refinePrincipalPoint = true, .solver = {.lossScale = 2}});
    triangulateAnew(kTolerance);
  }
  tryFurtherLensTerms(lenses, tracks, model);
  report(3);
  bundleAdjust(model, {.observationsPerPhoto = options.observations,
                       .refinePrincipalPoint = true,
                       .solver = {.maxIterations = kIterationsToConverge}});
  dropWeakPhotos(model);
  triangulateAnew(kTolerance);
  colourPoints(model, photos);
  report(4);
  return model;
}

std::optional<GpsFit> anchorToGps(SparseModel& model, const Photos& photos, const GpsFixes& fixes,
                                  int observationsPerPhoto) {
  std::optional<GpsFit> fit = fitToGps(model, fixes);
  if (!fit) return std::nullopt;
  const Similarity first = fit->similarity;
  transform(model, first);
  const std::vector<SparsePoint> points = model.points;
  const auto isExact = [](const SensorTags& tags) { return tags.heightError > 0 && tags.heightError < 0.1; };
  const bool hasRtk = 2 * std::ranges::count_if(fixes.tags, isExact) > std::ssize(fixes.positions);
  // The errors are judged anew as the model straightens; a drone's heights are far better than its positions.
  for (int round = 0; round < 3; ++round) {
    // Fixes unbend a model through its distortion; on flat ground any but RTK's would drag the focal length along. The
    // unbending follows a long, curved valley of the cost, where a step may gain little.
    bundleAdjust(model,
                 {.observationsPerPhoto = observationsPerPhoto / 3,
                  .refineFocalLength = hasRtk,
                  .centrePriors = fit->priors,
                  .solver = {.maxIterations = round < 2 ? 20 : kIterationsToConverge, .functionTolerance = 1e-4}});
    model.points = retriangulate(model, points, kTolerance);
    if (std::optional<GpsFit> adjusted = fitToGps(model, fixes)) fit = std::move(adjusted);
  }
  colourPoints(model, photos);
  fit->similarity = first;
  return fit;
}

SparseModel triangulateWithCameras(SparseModel model, const MatchedPhotos& input) {
  model.points = triangulate(model, buildTracks(observationsOf(input.features), input.pairs), kTolerance);
  // Any match along an epipolar line triangulates; only a third photo shows that it is right.
  const auto isUnconfirmed = [](const SparsePoint& point) { return point.track.size() < 3; };
  if (model.registeredPhotos().size() > 3) std::erase_if(model.points, isUnconfirmed);
  colourPoints(model, input.photos);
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

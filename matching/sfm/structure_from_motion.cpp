#include "matching/sfm/structure_from_motion.h"

#include "features/filters/grey.h"
#include "geometry/bundle/bundle_adjustment.h"
#include "geometry/model/model_parts.h"
#include "geometry/model/odometry.h"
#include "geometry/model/pair_agreement.h"
#include "geometry/model/photo_groups.h"
#include "geometry/model/pose_precision.h"
#include "geometry/solvers/epipolar_points.h"
#include "geometry/solvers/triangulation.h"
#include "geometry/statistics.h"
#include "gpu/cache/item_cache.h"
#include "matching/pairs/still_matches.h"
#include "matching/sfm/bridging.h"
#include "matching/sfm/further_terms.h"
#include "matching/sfm/mapper.h"
#include "matching/tracks/patch_alignment.h"
#include "matching/tracks/tracks.h"

namespace resurface {
namespace {

constexpr double kTolerance = kObservationTolerance;

// The poses give truer epipolar lines than any one pair did. Along them new matches are found,
// and off them lie the old ones that only fitted a repeated pattern.
std::vector<ViewPair> matchAgain(Device device, const SparseModel& model, const ViewGraph& graph,
                                 const MatchedPhotos& input, const Progress& progress) {
  std::vector<PhotoPair> overlapping(graph.pairs.size());
  std::ranges::transform(graph.pairs, overlapping.begin(), photosOf);
  MatchOptions options = input.matchOptions;
  options.minMatches = 0;
  std::vector<ViewPair> pairs = matchPairsWithCameras(device, input.features, overlapping, model, options, progress);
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

// The pairs of the frames that lie between two keyframes, and have no others.
std::vector<ViewPair> takePairsBetweenKeyframes(ViewGraph& graph) {
  constexpr size_t kMinPartnersOfKeyframe = 5;
  std::vector<std::vector<uint32_t>> partners(graph.features.size());
  for (const ViewPair& pair : graph.pairs) {
    partners[pair.first].push_back(pair.second);
    partners[pair.second].push_back(pair.first);
  }
  const auto isBetween = [&](uint32_t photo) {
    const std::vector<uint32_t>& two = partners[photo];
    return two.size() == 2 && std::ranges::count(partners[two[0]], two[1]) > 0 &&
           lesser(partners[two[0]].size(), partners[two[1]].size()) >= kMinPartnersOfKeyframe;
  };
  const auto taken = std::stable_partition(graph.pairs.begin(), graph.pairs.end(), [&](const ViewPair& pair) {
    return !isBetween(pair.first) && !isBetween(pair.second);
  });
  std::vector<ViewPair> pairs(std::make_move_iterator(taken), std::make_move_iterator(graph.pairs.end()));
  graph.pairs.erase(taken, graph.pairs.end());
  return pairs;
}

// Keyframes come first. Matches from the epipolar band are often wrong, and still ones may be of the room behind a
// turntable, so they serve only the photos that have no others.
Mapping mapWithAllMatches(const SparseModel& tagged, ViewGraph& graph, bool triesFisheye, const Progress& progress) {
  std::vector<ViewPair> stillPairs = takeStillPairs(graph);
  std::vector<ViewPair> betweenKeyframes = takePairsBetweenKeyframes(graph);
  Mapping mapping = mapPhotos(tagged, graph, triesFisheye, progress);
  const auto addWith = [&](std::vector<ViewPair>& pairs) {
    if (pairs.empty()) return;
    std::ranges::move(pairs, std::back_inserter(graph.pairs));
    std::ranges::sort(graph.pairs, {}, photosOf);
    addPhotos(mapping, tagged, graph, false);
  };
  addWith(betweenKeyframes);
  addPhotos(mapping, tagged, graph, true);
  addWith(stillPairs);
  return mapping;
}

// Where over a quarter of the poses are loose, as in a small set, they are as good as the model gets.
bool dropWeakPhotos(SparseModel& model) {
  const std::vector<uint32_t> registered = model.registeredPhotos();
  const std::vector<int> counts = model.observationsPerPhoto();
  std::vector<uint32_t> weak = loosePhotosOf(model);
  if (4 * weak.size() > registered.size()) weak.clear();
  std::ranges::copy_if(registered, std::back_inserter(weak),
                       [&](uint32_t photo) { return counts[photo] < static_cast<int>(kMinObservations); });
  for (const uint32_t photo : weak) model.shots[photo].pose.reset();
  return !weak.empty();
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
void joinGroups(Device device, const SparseModel& tagged, const MatchedPhotos& input, Mapping& mapping,
                ViewGraph& graph, const Progress& progress) {
  constexpr size_t kMaxGroups = 3;
  const std::vector<std::vector<uint32_t>> groups = groupsOutside(mapping.model, graph.pairs);
  const size_t count = lesser(groups.size(), kMaxGroups);
  for (size_t i = 0; i < count; ++i) {
    const std::vector<uint32_t> registered = mapping.model.registeredPhotos();
    const auto isRegistered = [&](uint32_t photo) { return mapping.model.isRegistered(photo); };
    if (registered.empty() || std::ranges::any_of(groups[i], isRegistered)) continue;
    ViewGraph bridged = graph;
    const std::vector<PhotoPair> bridges = addBridges(device, tagged, input, groups[i], registered, bridged,
                                                      progressWithin(progress, 100 * i / count, 100 * (i + 1) / count));
    if (bridges.empty()) continue;
    Mapping joined = mapping;
    for (const bool withBandMatches : {false, true}) addPhotos(joined, tagged, bridged, withBandMatches);
    if (joined.model.registeredPhotos() == registered || !holdsBridges(joined.model, bridged, bridges)) continue;
    mapping = std::move(joined);
    graph = std::move(bridged);
  }
}

std::vector<Track> alignedTracks(const SparseModel& model, const Photos& photos, const Progress& progress = {}) {
  const ItemCache<Image<uint8_t>> greys("grey", Device::Cpu, photos.size(),
                                        [&](size_t i) { return toGrey(*photos[i].pixels); });
  return alignTracks(model, greys.source(), progress);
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

Mapping estimateCameras(Device device, const SparseModel& start, const MatchedPhotos& input, const SfmOptions& options,
                        const Progress& progress) {
  const Photos& photos = input.photos;
  ViewGraph graph{observationsOf(input.features), {input.pairs.begin(), input.pairs.end()}};
  Mapping mapping = mapWithAllMatches(start, graph, options.triesFisheye, progressWithin(progress, 0, 30));
  SparseModel& model = mapping.model;
  if (options.bridge) joinGroups(device, start, input, mapping, graph, progressWithin(progress, 30, 40));
  for (const uint32_t photo : suspectsIn(agreementOf(model, graph))) model.shots[photo].pose.reset();
  std::vector<Track> tracks = [&] {
    std::vector<ViewPair> found =
        options.rematch ? matchAgain(device, model, graph, input, progressWithin(progress, 40, 60)) : graph.pairs;
    dropStillMatches(model, graph.features, found);
    graph.pairs = std::vector<ViewPair>();
    return buildTracks(std::exchange(graph.features, {}), found);
  }();
  // The old points go first, since on a large set this is the stage's peak of memory.
  const auto triangulateAnew = [&](double tolerance) {
    discardPoints(model);
    model.points = triangulate(model, tracks, tolerance);
  };
  triangulateAnew(kTolerance);

  if (options.alignPatches) {
    tracks = std::vector<Track>();
    tracks = alignedTracks(model, photos, progressWithin(progress, 63, 88));
    triangulateAnew(4 * kTolerance);
    bundleAdjust(model, {.observationsPerPhoto = 150, .refinePrincipalPoint = true, .solver = {.lossScale = 2}});
    triangulateAnew(kTolerance);
  }
  if (progress) progress(91, 100);
  tryFurtherLensTerms(start, tracks, model);
  const bool isPlain = dropNeedlessDistortion(tracks, model);
  if (progress) progress(94, 100);
  bundleAdjust(model, {.observationsPerPhoto = options.observations,
                       .refinePrincipalPoint = true,
                       .refineDistortion = !isPlain,
                       .solver = {.maxIterations = kIterationsToConverge}});
  triangulateAnew(kTolerance);
  // One that goes may have held its neighbour.
  for (int round = 0; round < 4 && dropWeakPhotos(model); ++round) triangulateAnew(kTolerance);
  colourPoints(model, photos);
  if (progress) progress(100, 100);
  return mapping;
}

std::optional<SparseModel> refineDevicePoses(Device device, const SparseModel& tracked, const MatchedPhotos& input,
                                             const SfmOptions& options, const Progress& progress) {
  ViewGraph graph{observationsOf(input.features), {input.pairs.begin(), input.pairs.end()}};
  std::vector<double> errors;
  for (const PairAgreement& pair : agreementOf(tracked, graph)) errors.push_back(pair.error);
  if (!errors.empty() && median(errors) > kFarOff) return std::nullopt;
  std::vector<Pose> measured;
  for (const Shot& shot : tracked.shots) measured.push_back(shot.pose.value());
  BundleAdjustmentOptions adjustment{.refineDistortion = false, .motionPriors = motionPriorsOf(measured)};

  // The first tolerance spans the drift at the end of a loop.
  const TrackSample sample(tracked, graph, false);
  GrowingModel rough(tracked, sample);
  rough.triangulate(sample.seenInAny(tracked.registeredPhotos()), 64);
  for (const double widening : {24, 8, 3, 1}) {
    adjustment.refineDistortion = widening < 8;
    rough.adjust(adjustment, widening);
  }
  SparseModel model = std::move(rough.cameras());
  std::vector<Track> tracks = buildTracks(
      graph.features,
      options.rematch ? matchAgain(device, model, graph, input, progressWithin(progress, 20, 50)) : graph.pairs);
  graph = {};
  model.points = triangulate(model, tracks, kTolerance);
  if (options.alignPatches) tracks = alignedTracks(model, input.photos, progressWithin(progress, 50, 90));
  model.points = triangulate(model, tracks, 2 * kTolerance);
  adjustment.observationsPerPhoto = options.observations;
  adjustment.solver.maxIterations = kIterationsToConverge;
  bundleAdjust(model, adjustment);
  transform(model, fitToOdometry(model, measured));
  model.points = triangulate(model, tracks, kTolerance);
  colourPoints(model, input.photos);
  if (progress) progress(100, 100);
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
  sample.rig = model.rig;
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

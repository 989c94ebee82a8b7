// The stages from photos to cameras.
#include <fmt/core.h>

#include <atomic>

#include "features/sharpness.h"
#include "geometry/world_frame.h"
#include "gpu/digest.h"
#include "gpu/error.h"
#include "pipeline/advice.h"
#include "pipeline/stages.h"

namespace resurface {
namespace {

[[noreturn]] void failForLackOfOverlap(const PhotoSet& set, std::span<const Features> features) {
  std::string message;
  if (std::ranges::count_if(features, [](const Features& found) { return found.keypoints.size() >= kFewFeatures; }) <
      2) {
    message = "the photos have almost no detail to match. Use sharp, well-lit photos of a textured scene.";
  } else if (set.hasCameras()) {
    message =
        "no two photos agree with their given cameras. Check that each camera belongs to its photo, "
        "or use --ignore-calibration.";
  } else {
    message = fmt::format(
        "no two of the {} photos overlap. Photograph one scene, so that each photo shares about "
        "two thirds of its view with the next.",
        set.names.size());
  }
  throw Error(Error::Kind::NoReconstruction, message);
}

void noteUnregistered(const PhotoSet& set, const SparseModel& model, std::span<const ViewPair> pairs,
                      StageNotes& notes) {
  std::vector<bool> overlapsAny(set.names.size());
  std::vector<bool> overlapsModel(set.names.size());
  for (const ViewPair& pair : pairs) {
    overlapsAny[pair.first] = overlapsAny[pair.second] = true;
    if (model.isRegistered(pair.first) || model.isRegistered(pair.second))
      overlapsModel[pair.first] = overlapsModel[pair.second] = true;
  }
  for (size_t photo = 0; photo < set.names.size(); ++photo) {
    if (model.isRegistered(photo)) continue;
    const char* reason = "it overlaps no other photo; add photos between it and the rest";
    if (overlapsAny[photo])
      reason = "it belongs to a smaller group that overlaps no photo of the model; add photos that link them";
    if (overlapsModel[photo]) reason = "its matches fit no pose in the model; add photos between it and the rest";
    notes.skipped.push_back({set.names[photo], reason});
  }
}

std::vector<std::optional<Vec3d>> placesOf(const PhotoSet& set) {
  std::vector<std::optional<Vec3d>> places = localPositions(set.fixes);
  for (const uint32_t photo : set.start.registeredPhotos()) places[photo] = set.start.camera(photo).pose.centre;
  return places;
}

std::vector<double> errorsPerPhoto(const SparseModel& model) {
  const std::vector<int> counts = model.observationsPerPhoto();
  std::vector<double> errors(counts.size());
  for (const SparsePoint& point : model.points) {
    for (const Observation& seen : point.track) errors[seen.photo] += model.reprojectionError(point.position, seen);
  }
  for (size_t photo = 0; photo < counts.size(); ++photo)
    errors[photo] = counts[photo] == 0 ? NAN : errors[photo] / counts[photo];
  return errors;
}

void placeInWorld(const PhotoSet& set, std::span<const Image<Rgb>> photos, const SparseOptions& options,
                  SparseModel& model, StageNotes& notes) {
  standUpright(model, set.ups);
  const std::optional<GeoPosition> origin = middleOf(set.fixes);
  if (!origin) return;
  const std::optional<PlaceFit> fit = anchorToPlaces(model, photos, localPositions(set.fixes), options);
  if (!fit) {
    notes.warnings.emplace_back(
        "the GPS positions are too few, too close together or too noisy to give a scale, "
        "so the model is not in metres.");
    return;
  }
  for (const auto& [photo, metres] : fit->outliers) {
    notes.warnings.push_back(
        fmt::format("the GPS position of {} is {:.0f} m off, and is ignored.", set.names[photo], metres));
  }
  notes.add("origin_latitude", origin->latitude);
  notes.add("origin_longitude", origin->longitude);
  notes.add("origin_altitude", origin->altitude);
  notes.add("gps_error_metres", fit->typicalError);
}

}  // namespace

PhotoSet Stages::runIngest(StageReport& report, const Progress& progress) {
  report.device = Device::Cpu;
  PhotoSet set = ingest(dataset_, pixels_, report.notes, progress);
  std::vector<double> sharpness(set.names.size());
  gpu::forEachTask(sharpness.size(), [&](size_t i) { sharpness[i] = sharpnessOf(pixels_.colours[i]); });
  adviseOnBlur(set.names, sharpness, report.notes);
  report.notes.add("sharpness", sharpness);
  return set;
}

FeatureSet Stages::runFeatures(StageReport& report, const Progress& progress) {
  const PhotoPixels& photos = pixels();
  const size_t count = photos.colours.size();
  const FeatureSet earlier = features_.earlierResult().value_or(FeatureSet{});
  const uint64_t settings = features_.keyFor(textOf(listOptions(config_, "features")));
  FeatureSet set{std::vector<Features>(count), std::vector<uint64_t>(count)};
  std::atomic<size_t> reused = 0;
  const auto detect = [&](size_t i) {
    const auto bytesIn = [](const auto& image) { return bytesOf(std::span(image.pixels.data(), image.pixels.size())); };
    set.sources[i] = digestOf(bytesIn(photos.colours[i]), settings + photos.colours[i].width);
    if (config_.features.masks) set.sources[i] = digestOf(bytesIn(photos.masks[i]), set.sources[i]);
    const size_t same = std::ranges::find(earlier.sources, set.sources[i]) - earlier.sources.begin();
    reused += same < earlier.photos.size() ? 1 : 0;
    set.photos[i] = same < earlier.photos.size()
                        ? earlier.photos[same]
                        : detectFeatures(report.device, photos.colours[i], photos.masks[i], config_.features);
  };
  gpu::forEachTask(count, detect, progress);
  size_t total = 0;
  std::vector<double> counts;
  for (const Features& found : set.photos) {
    total += found.keypoints.size();
    counts.push_back(static_cast<double>(found.keypoints.size()));
  }
  adviseOnDetail(ingest_.result().names, counts, report.notes);
  report.notes.add("features", total);
  report.notes.add("photos_reused", reused.load());
  report.notes.add("features", counts);
  report.notes.summary = fmt::format("{} features a photo", total / count);
  return set;
}

std::vector<ViewPair> Stages::runMatch(StageReport& report, const Progress& progress) {
  const PhotoSet& set = ingest_.result();
  const std::vector<Features>& features = features_.result().photos;
  const std::vector<PhotoPair> tried =
      choosePairs(report.device, features, placesOf(set), config_.match.exhaustiveUpTo);
  std::vector<ViewPair> pairs =
      set.hasCameras() ? matchPairsWithCameras(report.device, features, tried, set.start, config_.match, progress)
                       : matchPairs(report.device, features, tried, config_.match, progress);
  adviseOnOverlap(set.names, pairs, report.notes);
  if (pairs.empty()) failForLackOfOverlap(set, features);
  std::vector<double> counts(features.size());
  size_t verified = 0;
  size_t inBand = 0;
  for (const ViewPair& pair : pairs) {
    verified += pair.matches.size();
    inBand += pair.bandMatches.size();
    for (const uint32_t photo : {pair.first, pair.second})
      counts[photo] += static_cast<double>(pair.matches.size() + pair.bandMatches.size());
  }
  report.notes.add("matches", counts);
  report.notes.add("pairs_tried", tried.size());
  report.notes.add("pairs", pairs.size());
  report.notes.add("verified_matches", verified);
  report.notes.add("epipolar_matches", inBand);
  report.notes.summary =
      fmt::format("{} of {} pairs overlap, {} matches", pairs.size(), tried.size(), verified + inBand);
  return pairs;
}

Cameras Stages::runSparse(StageReport& report, const Progress& progress) {
  const PhotoSet& set = ingest_.result();
  const std::vector<ViewPair>& pairs = match_.result();
  const MatchedPhotos matched{pixels().colours, features_.result().photos, pairs, config_.match};
  SparseModel model = set.hasCameras() ? triangulateWithCameras(set.start, matched)
                                       : estimateCameras(report.device, set.start, matched, config_.sparse, progress);
  adviseOnParallax(model, report.notes);
  if (model.points.empty()) {
    throw Error(Error::Kind::NoReconstruction,
                "the photos overlap, but give no depth: they seem to be taken from one spot. Walk round the subject "
                "between photos, instead of turning the camera.");
  }
  if (!set.hasCameras()) placeInWorld(set, pixels().colours, config_.sparse, model, report.notes);
  noteUnregistered(set, model, pairs, report.notes);
  const size_t registered = model.registeredPhotos().size();
  const double error = model.meanReprojectionError();
  report.notes.add("registered", registered);
  report.notes.add("points", model.points.size());
  report.notes.add("mean_error_pixels", error);
  report.notes.summary = fmt::format("{} of {} cameras, {} points, {:.2f} pixels mean error", registered,
                                     set.names.size(), model.points.size(), error);
  report.notes.add("error_pixels", errorsPerPhoto(model));
  Cameras cameras{{}, model.shots, localOriginOf(model)};
  if (set.hasCameras() && config_.sparse.polish) {
    const std::optional<std::vector<Shot>> polished = polishPoses(model, pixels().colours);
    report.notes.add("poses_polished", polished ? 1.0 : 0.0);
    cameras.polished = polished.value_or(model.shots);
  }
  report.notes.add("local_origin", cameras.origin);
  report.notes.add("up", set.hasCameras() ? upAxisOf(model, set.ups) : Vec3d{0, 0, 1});
  cameras.model = std::move(model);
  return cameras;
}

}  // namespace resurface

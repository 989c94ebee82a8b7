// The stages from photos to cameras.
#include <fmt/core.h>

#include "geometry/frame/world_frame.h"
#include "gpu/base/digest.h"
#include "gpu/base/error.h"
#include "pipeline/memory_budget.h"
#include "pipeline/report/advice.h"
#include "pipeline/report/diagnosis.h"
#include "pipeline/stages/stages.h"

namespace resurface {
namespace {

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

WorldFrame fixGauge(const PhotoSet& set, const Photos& photos, const SparseOptions& options, SparseModel& model,
                    StageNotes& notes) {
  standUpright(model, set.ups);
  const std::optional<GeoPosition> origin = middleOf(set.fixes);
  if (!origin) return {};
  const std::optional<PlaceFit> fit = anchorToPlaces(model, photos, localPositions(set.fixes), options);
  if (!fit) {
    notes.warnings.emplace_back(
        "the GPS positions are too few, too close together or too noisy to give a scale, "
        "so the model is not in metres.");
    return {};
  }
  for (const auto& [photo, metres] : fit->outliers) {
    notes.warnings.push_back(
        fmt::format("the GPS position of {} is {:.0f} m off, and is ignored.", set.names[photo], metres));
  }
  return WorldFrame::ofGps(*origin, fit->typicalError);
}

}  // namespace

void Stages::failIfCamerasAreMixedUp() {
  if (!ingest_.result().hasCameras()) return;
  if (const auto cause = diagnoseGivenCameras(ingest_.result().start, features_.result().photos))
    throw Error(Error::Kind::NoReconstruction, *cause);
}

void Stages::failForLackOfOverlap() {
  const auto hasDetail = [](const Features& found) { return found.keypoints.size() >= kFewFeatures; };
  if (std::ranges::count_if(features_.result().photos, hasDetail) < 2) {
    failAsEmpty("the photos have almost no detail to match", {"features"},
                "Use sharp, well-lit photos of a textured scene");
  }
  failIfCamerasAreMixedUp();
  if (ingest_.result().hasCameras()) {
    failAsEmpty("no two photos agree with their given cameras", {"match"},
                "Check that each camera belongs to its photo, or use --ignore-calibration");
  }
  failAsEmpty(fmt::format("no two of the {} photos overlap", ingest_.result().names.size()), {"match"},
              "Photograph one scene, so that each photo shares about two thirds of its view with the next");
}

PhotoSet Stages::runIngest(StageReport& report, const Progress& progress) {
  report.device = Device::Cpu;
  return ingest(decoded_, config_.ingest, report.notes, progress);
}

StageWork Stages::featuresWork() {
  if (!photoFeatures_) {
    const auto detect = [this, photos = pixels(), settings = features_.keyFor(textOf(listOptions(config_, "features"))),
                         earlier =
                             std::make_shared<FeatureSet>(features_.earlierResult().value_or(FeatureSet{}))](size_t i) {
      const auto bytesIn = [](const auto& image) {
        return bytesOf(std::span(image.pixels.data(), image.pixels.size()));
      };
      const auto [colours, mask] = photos[i];
      uint64_t source = digestOf(bytesIn(*colours), settings + colours->width);
      if (config_.features.masks) source = digestOf(bytesIn(*mask), source);
      const size_t same = std::ranges::find(earlier->sources, source) - earlier->sources.begin();
      if (same < earlier->photos.size()) return PhotoFeatures{earlier->photos[same], source, true};
      return PhotoFeatures{detectFeatures(workspace_.device, *colours, *mask, config_.features), source};
    };
    features_(photoFeatures_.emplace("photo", Device::Cpu, pixels().size(), detect));
  }
  return {{{"photos", {&*photoFeatures_}, {}, featureBytesFor(photoSizes(), config_.features), workspace_.device}}, {}};
}

FeatureSet Stages::runFeatures(StageReport& report, const Progress& /*progress*/) {
  FeatureSet set;
  size_t reused = 0;
  size_t total = 0;
  std::vector<double> counts;
  for (size_t photo = 0; photo < photoFeatures_->size(); ++photo) {
    const Held<PhotoFeatures> found = (*photoFeatures_)[photo];
    photoFeatures_->forget(photo);
    set.photos.push_back(found->features);
    set.sources.push_back(found->source);
    reused += found->isReused ? 1 : 0;
    total += found->features.keypoints.size();
    counts.push_back(static_cast<double>(found->features.keypoints.size()));
  }
  adviseOnDetail(ingest_.result().names, counts, report.notes);
  report.notes.add("features", total);
  report.notes.add("photos_reused", reused);
  report.notes.add("features", counts);
  report.notes.summary = fmt::format("{} features a photo", total / counts.size());
  return set;
}

StageWork Stages::matchWork() {
  if (!pairsToTry_) {
    match_(pairsToTry_.emplace("tried", Device::Cpu, 1, [this](size_t /*only*/) {
      return choosePairs(workspace_.device, features_.result().photos, placesOf(ingest_.result()),
                         config_.match.exhaustiveUpTo);
    }));
    const size_t blocks = (pixels().size() - 1) / kPhotosPerBlockOfPairs + 1;
    match_(pairBlocks_.emplace("block", Device::Cpu, blocks, [this, blocks](size_t block) {
      const Held<std::vector<PhotoPair>> all = (*pairsToTry_)[0];
      const size_t first = all->size() * block / blocks;
      const std::span<const PhotoPair> pairs =
          std::span(*all).subspan(first, all->size() * (block + 1) / blocks - first);
      const PhotoSet& set = ingest_.result();
      const std::vector<Features>& features = features_.result().photos;
      return set.hasCameras() ? matchPairsWithCameras(workspace_.device, features, pairs, set.start, config_.match)
                              : matchPairs(workspace_.device, features, pairs, config_.match);
    }));
  }
  return {{{"choice", {&*pairsToTry_}}, {"pairs", {&*pairBlocks_}, {}, 0, workspace_.device, Step::kAllThreads}}, {}};
}

std::vector<ViewPair> Stages::runMatch(StageReport& report, const Progress& /*progress*/) {
  const PhotoSet& set = ingest_.result();
  const std::vector<Features>& features = features_.result().photos;
  const size_t tried = (*pairsToTry_)[0]->size();
  std::vector<ViewPair> pairs;
  for (size_t block = 0; block < pairBlocks_->size(); ++block) {
    std::ranges::copy(*(*pairBlocks_)[block], std::back_inserter(pairs));
    pairBlocks_->forget(block);
  }
  adviseOnOverlap(set.names, pairs, report.notes);
  if (pairs.empty()) failForLackOfOverlap();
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
  report.notes.add("pairs_tried", tried);
  report.notes.add("pairs", pairs.size());
  report.notes.add("verified_matches", verified);
  report.notes.add("epipolar_matches", inBand);
  report.notes.summary = fmt::format("{} of {} pairs overlap, {} matches", pairs.size(), tried, verified + inBand);
  return pairs;
}

Cameras Stages::runSparse(StageReport& report, const Progress& progress) {
  const PhotoSet& set = ingest_.result();
  const std::vector<ViewPair>& pairs = match_.result();
  const MatchedPhotos matched{pixels(), features_.result().photos, pairs, config_.match};
  SparseModel model = set.hasCameras() ? triangulateWithCameras(set.start, matched)
                                       : estimateCameras(report.device, set.start, matched, config_.sparse, progress);
  // Wrong cameras still give a few points by chance.
  if (model.points.size() < 20 * set.names.size()) failIfCamerasAreMixedUp();
  adviseOnParallax(model, report.notes);
  if (model.points.empty()) {
    failAsEmpty("the photos overlap, but give no depth: they seem to be taken from one spot", {"match", "sparse"},
                "Walk round the subject between photos, instead of turning the camera");
  }
  WorldFrame frame = set.hasCameras() ? WorldFrame::ofGivenCameras(upAxisOf(model, set.ups))
                                      : fixGauge(set, pixels(), config_.sparse, model, report.notes);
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
    const std::optional<std::vector<Shot>> polished = polishPoses(model, pixels());
    report.notes.add("poses_polished", polished ? 1.0 : 0.0);
    cameras.polished = polished.value_or(model.shots);
  }
  frame.localOrigin = cameras.origin;
  report.notes.setFrame(frame);
  cameras.model = std::move(model);
  if (config_.sparse.warps) {
    WarpFit fit = estimateWarps(cameras.local(), pixels(), !set.hasCameras() && config_.sparse.alignPatches);
    report.notes.add("photos_warped", fit.warps.empty() ? 0.0 : 1.0);
    report.notes.add("error_before_warps_pixels", fit.errorBefore);
    report.notes.add("error_after_warps_pixels", fit.errorAfter);
    cameras.warps = std::move(fit.warps);
  }
  return cameras;
}

}  // namespace resurface

// Structure from motion: finds the cameras, or triangulates with the given ones, and sets the world frame.
#include <fmt/format.h>

#include "datasets/cameras/colmap_writer.h"
#include "geometry/model/photo_groups.h"
#include "pipeline/alignment/subject.h"
#include "pipeline/alignment/verdict.h"
#include "pipeline/frame/control.h"
#include "pipeline/frame/gauge.h"
#include "pipeline/frame/scale_bar.h"
#include "pipeline/frame/survey_notes.h"
#include "pipeline/stages/pipeline_stage.h"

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

// run() reads the figure, and makes a model of each further group.
void noteGroups(const PhotoSet& set, const SparseModel& model, std::span<const ViewPair> pairs, StageNotes& notes) {
  const std::vector<std::vector<uint32_t>> groups = groupsOutside(model, pairs);
  if (groups.empty()) return;
  std::vector<double> numbers(set.names.size(), NAN);
  for (const uint32_t photo : model.registeredPhotos()) numbers[photo] = 1;
  for (size_t i = 0; i < groups.size(); ++i) {
    for (const uint32_t photo : groups[i]) numbers[photo] = static_cast<double>(i + 2);
    notes.warnings.push_back(fmt::format(
        "{} photos ({}) overlap each other but do not join the model. They get one of their own, in groups/{}.",
        groups[i].size(), listOf(set.names, {groups[i].begin(), groups[i].end()}), i + 2));
  }
  notes.add("group", numbers);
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

// The box that the surface must stay in, about the local origin.
Box boundsOf(const WorldFrame& frame, size_t passes, const Edits& edits, const StageNotes& notes) {
  // A crop holds only in the frame that it was drawn in.
  const bool isLocal = frame.coordinateSystem == WorldFrame::CoordinateSystem::Local;
  const double scale = isLocal ? notes.figure("placement_scale") : static_cast<double>(edits.poses.empty());
  if (edits.crop && scale > 0) {
    const auto [low, high] = *edits.crop;
    return {(low * scale - frame.localOrigin).as<float>(), (high * scale - frame.localOrigin).as<float>()};
  }
  Box bounds;
  // Once it was turned over, the photos show where it stood.
  if (frame.upFrom == WorldFrame::Evidence::Support && passes == 1) bounds.low.z = 0;
  return bounds;
}

}  // namespace

class SparseStage : public PipelineStage<Cameras> {
 public:
  using PipelineStage::PipelineStage;

  static StageType type() {
    return {
        .name = stage::kSparse,
        .version = 7,
        .inputs = {stage::kIngest, stage::kFeatures, stage::kMatch},
        .options =
            [](Config& config, OptionVisitor& visitor) {
              config.sparse.fields(visitor);
              config.of<ScaleBarOptions>().fields(visitor);
              config.of<ControlOptions>().fields(visitor);
            },
        .readsMasks = [](const Config& config) { return config.sparse.subject == "object"; },
        .setsFrame = true,
        .memory = memory,
        .products = {"cameras", "sparse/", {"sparse/cameras.txt", "sparse/images.txt", "sparse/points3D.txt"}},
    };
  }

 private:
  static StageMemory memory(const SetSize& set, const Config& config, Device /*device*/) {
    return {set.bytesOfAllFeatures(config), set.bytesToDecode()};
  }

  [[nodiscard]] SparseOptions options() const {
    SparseOptions options = config().sparse;
    options.triesFisheye = config().ingest.lens == "auto";
    return options;
  }

  [[nodiscard]] bool wantsObject() const { return config().sparse.subject == "object"; }

  void requireDepth(const SparseModel& model) const {
    if (!model.points.empty()) return;
    failAsEmpty("the photos overlap, but give no depth: they seem to be taken from one spot",
                {stage::kMatch, stage::kSparse},
                "Walk round the subject between photos, instead of turning the camera");
  }

  SparseModel solve(const MatchedPhotos& matched, StageNotes& notes, const Progress& progress) const {
    const PhotoSet& set = input<PhotoSet>();
    SparseOptions first = options();
    first.bridge &= !wantsObject();  // that is done under the masks
    SparseModel model = set.hasCameras() ? triangulateWithCameras(set.start, matched)
                                         : estimateCameras(device(), set.start, matched, first, progress);
    // Wrong cameras still give a few points by chance.
    if (model.points.size() < 20 * set.names.size()) failIfCamerasAreMixedUp();
    adviseOnParallax(model, notes);
    requireDepth(model);
    return model;
  }

  FoundObject findSubject(const MatchedPhotos& matched, SparseModel& model, StageNotes& notes) const {
    const PhotoSet& set = input<PhotoSet>();
    FoundObject object;
    if (wantsObject()) {
      const std::vector<DatasetPhoto> files = stages().photos();
      const auto hasOwnMask = [&](size_t photo) { return !files[photo].mask.empty(); };
      object = findObject(device(), set, matched, options(), hasOwnMask, model, notes);
      requireDepth(model);
    } else if (!set.hasCameras()) {
      doubtIfTurnedOver(set, model, notes);
    }
    // The user may have handed these back as the run's own masks.
    const Path folder = stages().workspace().folder / "stages/sparse";
    if (std::error_code absent; !std::filesystem::equivalent(config().input.masks, folder / "masks", absent))
      writeMasks(folder, set, object.masks);
    return object;
  }

  void check(const SparseModel& model, const MatchedPhotos& matched, StageNotes& notes) const {
    const PhotoSet& set = input<PhotoSet>();
    noteUnregistered(set, model, matched.pairs, notes);
    if (options().otherGroups && !set.hasCameras()) noteGroups(set, model, matched.pairs, notes);
    const CameraFaults faults =
        set.hasCameras() ? checkGivenCameras(device(), model, matched) : checkEstimatedCameras(model, matched);
    doubtCameras(set.names, faults, set.hasCameras(), notes);
    doubtCompleteness(set.names, model, notes);
    notes.add("matches_explained", faults.explainedShare);
    const size_t registered = model.registeredPhotos().size();
    const double error = model.meanReprojectionError();
    notes.add("registered", registered);
    notes.add("points", model.points.size());
    notes.add("mean_error_pixels", error);
    notes.summary = fmt::format("{} of {} cameras, {} points, {:.2f} pixels mean error", registered, set.names.size(),
                                model.points.size(), error);
    if (const std::optional<double> uncertainty = notes.find("scale_uncertainty_percent"))
      notes.summary += fmt::format(", in metres to {:.2f}%", *uncertainty);
    notes.add("error_pixels", errorsPerPhoto(model));
  }

  void prepareForDepth(Cameras& cameras, StageNotes& notes) const {
    const bool areGiven = input<PhotoSet>().hasCameras();
    if (areGiven && config().sparse.polish) {
      const std::optional<std::vector<Shot>> polished = polishPoses(cameras.model, photos());
      notes.add("poses_polished", polished ? 1.0 : 0.0);
      cameras.polished = polished.value_or(cameras.model.shots);
    }
    if (!config().sparse.warps) return;
    WarpFit fit = estimateWarps(cameras.local(), photos(), !areGiven && config().sparse.alignPatches);
    notes.add("photos_warped", fit.warps.empty() ? 0.0 : 1.0);
    notes.add("error_before_warps_pixels", fit.errorBefore);
    notes.add("error_after_warps_pixels", fit.errorAfter);
    cameras.warps = std::move(fit.warps);
  }

  Cameras run(StageNotes& notes, const Progress& progress) override {
    const PhotoSet& set = input<PhotoSet>();
    ScaleBars bars = scaleBarOf(config().of<ScaleBarOptions>(), set.names, set.start);
    const Edits edits = readEdits(stages().workspace().folder);
    addScaleBars(edits, set.names, bars);
    MatchedPhotos matched{photos(), input<FeatureSet>().photos, input<MatchSet>().pairs, config().match};
    SparseModel model = solve(matched, notes, progress);
    FoundObject object = findSubject(matched, model, notes);
    if (object.pairs) matched.pairs = *object.pairs;
    const GaugeInputs gauge{stages().workspace().folder, set, photos(), options(), object, std::move(bars), edits};
    WorldFrame frame = chooseFrame(gauge, model, notes);
    frame =
        applyControl(stages().decoded().dataset().control, config().of<ControlOptions>(), gauge, frame, model, notes);
    noteSurvey(model, frame, set, notes);
    check(model, matched, notes);
    frame.localOrigin = localOriginOf(model);
    notes.setFrame(frame);
    Cameras cameras{{}, model.shots, frame.localOrigin, {}, std::move(object.masks)};
    cameras.model = std::move(model);
    cameras.bounds = boundsOf(frame, object.passes.size(), edits, notes);
    prepareForDepth(cameras, notes);
    return cameras;
  }

  ProductWriter productWriter(const Held<Cameras>& cameras) override {
    return [cameras, names = input<PhotoSet>().names](const Path& folder) {
      writeColmapModel(folder / "sparse", cameras->model, names);
    };
  }
};

template StageType describe<SparseStage>();

}  // namespace resurface

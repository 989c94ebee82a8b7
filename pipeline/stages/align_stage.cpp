// Structure from motion: finds the cameras in a frame of their own, refines a device's, or triangulates with the given
// ones.
#include <fmt/format.h>

#include "pipeline/alignment/camera_notes.h"
#include "pipeline/base/advice.h"
#include "pipeline/input/device_capture.h"
#include "pipeline/stages/pipeline_stage.h"

namespace resurface {

class AlignStage : public PipelineStage<Alignment> {
 public:
  using PipelineStage::PipelineStage;

  static StageType type() {
    return {
        .name = stage::kAlign,
        .version = 3,
        .inputs = {stage::kIngest, stage::kFeatures, stage::kMatch},
        .options = optionsOf<AlignOptions>(stage::kSparse),
        .reads =
            [](const Config& config) {
              return config.align.subject == "scene" ? ProjectParts{}
                                                     : ProjectParts{ProjectPart::Masks, ProjectPart::DeferredMasks};
            },
        .memory = memory,
    };
  }

  void afterLastReader() override { release(); }

 private:
  static StageMemory memory(const SetSize& set, const Config& config, Device /*device*/) {
    return {set.bytesOfAllFeatures(config), set.bytesToDecode()};
  }

  void requireDepth(const SparseModel& model) const {
    if (!model.points.empty()) return;
    failAsEmpty("the photos overlap, but give no depth: they seem to be taken from one spot",
                {stage::kMatch, stage::kSparse},
                "Walk round the subject between photos, instead of turning the camera");
  }

  // The later stages go by the tie points, so where the photos have none, the sensor's stand in.
  static void takePointsOf(const SensorSet& sensor, SparseModel& model, StageNotes& notes) {
    sensor.addSeedsTo(model);
    std::erase_if(model.points, [](const SparsePoint& point) { return point.track.size() < 2; });
    for (uint32_t i = 0; i < model.points.size(); ++i) model.points[i].id = i;
    if (model.points.empty()) return;
    notes.doubts.emplace_back(
        "The photos share no detail, so the model rests on the device's poses and depth alone, and keeps their drift: "
        "scan in more light, with something textured in view.");
  }

  SparseModel refine(const SparseModel& tracked, const MatchedPhotos& matched, StageNotes& notes,
                     const Progress& progress) const {
    std::optional<SparseModel> model = refineDevicePoses(device(), tracked, matched, options<AlignOptions>(), progress);
    if (!model) {
      throw Error(
          Error::Kind::BadInput,
          "the device's poses do not fit the photos. Check that each belongs to its photo and leads from the "
          "camera to the world; in poses.txt the camera looks along z, with y down. Or use --ignore-calibration.");
    }
    if (const auto sensor = sensorSetOf(allPhotos().dataset(), input<PhotoSet>(), *model, true)) {
      if (model->points.empty()) {
        takePointsOf(*sensor, *model, notes);
      } else {
        sensor->correctScaleOf(*model);
      }
    }
    return std::move(*model);
  }

  Alignment run(StageNotes& notes, const Progress& progress) override {
    // With a device's poses, the steps below treat the cameras as they do given ones.
    PhotoSet set = input<PhotoSet>();
    const std::vector<Pose> tracked = devicePosesOf(allPhotos().dataset(), set);
    set.start = withDevicePoses(set, tracked);
    const MatchedPhotos matched{photos(), input<FeatureSet>().photos, input<MatchSet>().pairs, options<MatchOptions>()};
    auto chosen = options<AlignOptions>();
    chosen.triesFisheye = options<IngestOptions>().lens == "auto";
    const bool wantsObject = chosen.subject == "object";
    SfmOptions first = chosen;
    first.bridge &= !wantsObject;  // that is done under the masks
    const Progress ofCameras = progressWithin(progress, 0, wantsObject ? 40 : 100);
    Mapping mapping = set.hasCameras() ? Mapping{} : estimateCameras(device(), set.start, matched, first, ofCameras);
    SparseModel& model = mapping.model;
    if (set.hasCameras())
      model =
          tracked.empty() ? triangulateWithCameras(set.start, matched) : refine(set.start, matched, notes, ofCameras);
    // Wrong cameras still give a few points by chance.
    if (model.points.size() < 20 * set.names.size()) failIfCamerasAreMixedUp();
    adviseOnParallax(model, notes);
    requireDepth(model);

    FoundObject object;
    if (wantsObject) {
      object = findObject(device(), set, matched, chosen, ownMasksOf(set, photoFiles()), mapping, notes,
                          progressWithin(progress, 40, 100));
      requireDepth(model);
    } else if (chosen.subject == "masked") {
      object.masks = completeMasks(device(), set, model, photos(), ownMasksOf(set, photoFiles()), notes);
    } else if (!set.hasCameras()) {
      doubtIfTurnedOver(set, model, notes);
    }
    if (!set.hasCameras()) noteEntries(set.names, mapping, notes);
    notes.summary = fmt::format("{} of {} photos aligned", model.registeredPhotos().size(), set.names.size());
    return {std::move(model), std::move(object)};
  }
};

template StageType describe<AlignStage>();

}  // namespace resurface

// Fuses the depth maps, of stereo and of any depth sensor, into the points that they agree on.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "densify/depth/resample.h"
#include "densify/sensor/sensor_views.h"
#include "pipeline/alignment/verdict.h"
#include "pipeline/input/device_capture.h"
#include "pipeline/stages/pipeline_stage.h"

namespace resurface {

class FuseStage : public PipelineStage<FusedSet>, public JobOwner<FusionJob> {
 public:
  using PipelineStage::PipelineStage;

  static StageType type() {
    return {
        .name = stage::kFuse,
        .version = 10,
        .inputs = {stage::kIngest, stage::kSparse, stage::kDepth},
        .options = optionsOf<FuseOptions>(),
        .steps =
            [](const Config& /*config*/) {
              return std::vector<TaskStep>{{"merged"}, {"thumbnails"}, {"consensus", 0}, {"sights"}, {"points"}};
            },
        .memory = memory,
    };
  }

  FusionJob& job() override {
    if (job_) return *job_;
    const DepthJob& depth = inputJob<DepthJob>();
    const auto& cameras = input<Cameras>();
    std::span<const ViewPlan> plans = depth.plans();
    ItemSource<Image<DepthPixel>> maps = depth.maps().source();
    if (cameras.unplaced) {
      plans = placedPlans_ = placed({plans.begin(), plans.end()});
      const auto scale = [maps, factor = static_cast<float>(cameras.placement.scale)](size_t view) {
        return withScaledDepths(*maps(view), factor);
      };
      maps = placedMaps_.emplace("placed", device(), plans.size(), scale).source();
    }
    ItemSource<Image<Rgba>> colours = depth.colours().source();
    if (const Dataset& dataset = allPhotos().dataset(); !dataset.capture.frames.empty())
      sensor_ = sensorSetOf(dataset, input<PhotoSet>(), cameras.local(), isMasked());
    if (sensor_) {
      store(sensorViews_.emplace(device(), StereoViews{plans, maps, colours}, *sensor_, options<FuseOptions>()).maps());
      store(sensorViews_->thumbnails());
      plans = sensorViews_->plans();
      maps = sensorViews_->maps().source();
      colours = sensorViews_->colours();
    }
    job_.emplace(device(), plans, maps, colours, options<FuseOptions>(), region()).forEachCache(*this);
    return *job_;
  }

  void afterLastReader() override { releaseParts(); }
  std::optional<size_t> pointCount() override { return result().tiling.pointCount; }

 private:
  static StageMemory memory(const SetSize& set, const Config& config, Device /*device*/) {
    // Fusion reads all of a view's neighbours, however few were its stereo sources.
    return {0, set.bytesToDecode(), set.bytesOfDepthWork(config.depth.maxSize, DepthOptions{}.sources)};
  }

  // From here on, all is in the result's frame.
  [[nodiscard]] std::vector<ViewPlan> placed(std::vector<ViewPlan> plans) const {
    const auto& cameras = input<Cameras>();
    for (size_t i = 0; i < plans.size() && cameras.unplaced; ++i) transform(plans[i], cameras.placement);
    return plans;
  }

  [[nodiscard]] bool isMasked() const { return !input<Cameras>().masks.empty() || hasMaskFiles(); }

  // What both --region and the crop hold.
  [[nodiscard]] Region region() const {
    Region region = input<Cameras>().region;
    const Box asked = options<DepthOptions>().regionAbout(input<Cameras>().origin);
    region.box = {region.box.nearestTo(asked.low), region.box.nearestTo(asked.high)};
    return region;
  }

  StageWork work() override {
    const std::span<const Step> all = job().steps();
    StageWork work{{all.begin(), all.end()}, {&job_->sights(), &job_->clouds()}};
    if (!sensorViews_) return work;
    work.steps.insert(work.steps.begin(), sensorViews_->step());
    work.results.push_back(&sensorViews_->thumbnails());
    return work;
  }

  void noteSensor(StageNotes& notes) const {
    const SensorFit fit = sensor_->fit();
    notes.add("sensor_scale", fit.scale);
    notes.add("sensor_error_percent", 100 * fit.spread);
    if (!fit.isUsable()) {
      notes.warnings.push_back(fmt::format(
          "the sensor's depths differ from the photos' by {:.0f}% as a rule, and are not used. Check that each map "
          "belongs to its photo, and holds depth along the camera's axis.",
          100 * fit.spread));
    } else if (!fit.confirmsScale() && input<Cameras>().frame.unitsFrom == WorldFrame::Evidence::DevicePoses) {
      const bool isFarOff = magnitude(fit.scale - 1) > 0.1;
      (isFarOff ? notes.doubts : notes.warnings)
          .push_back(fmt::format(
              "{} device's poses make the model {:.3g} times as large as its depth maps would, so the scale may be "
              "wrong: {}.",
              isFarOff ? "The" : "the", fit.scale,
              isFarOff ? "give the poses in metres, and the depths in millimetres" : "check it on a known length"));
    }
  }

  // The mean of a share over each photo's views.
  [[nodiscard]] std::vector<double> percentPerPhoto(const std::vector<double>& shares) const {
    const std::span<const ViewPlan> plans = inputJob<DepthJob>().plans();
    std::vector<double> sums(input<PhotoSet>().names.size());
    std::vector<double> counts(sums.size());
    for (size_t i = 0; i < plans.size(); ++i) {
      sums[plans[i].photo] += 100 * shares[i];
      ++counts[plans[i].photo];
    }
    std::ranges::transform(sums, counts, sums.begin(),
                           [](double sum, double count) { return count > 0 ? sum / count : NAN; });
    return sums;
  }

  FusedSet run(StageNotes& notes, const Progress& /*progress*/) override {
    const std::vector<ViewPlan> plans = placed(input<std::vector<ViewPlan>>());
    // The sensor's views without a photo come last.
    const std::span<const ViewPlan> all = sensorViews_ ? sensorViews_->plans() : plans;
    FusedSet fused{
        planTiles(all.size(), job_->cloudSummaries().source(), options<FuseOptions>().tilePoints), {}, region(), plans};
    if (placedMaps_) placedMaps_->forget();
    const size_t count = fused.tiling.pointCount;
    if (count == 0 && fused.region.box.isBounded()) {
      throw Error(
          Error::Kind::NoReconstruction,
          "no surface was found within the region or the crop. Read its corners off sparse/points3D.txt, or off the "
          "points.ply of a run without it.");
    }
    requireSome(count, "the depth maps agree nowhere", {stage::kDepth, stage::kFuse});
    const Held<SetConsensus> consensus = job_->consensus();
    std::vector<double> coverages;
    std::vector<std::string> outvoted;
    for (size_t i = 0; i < plans.size(); ++i) {
      const std::string& name = input<PhotoSet>().names[plans[i].photo];
      if (!consensus->rivals[i].empty() && (outvoted.empty() || outvoted.back() != name)) outvoted.push_back(name);
      coverages.push_back(job_->sightSummaries()[i]->coverage);
    }
    for (size_t i = 0; i < all.size(); ++i)
      fused.ranges.push_back({Pinhole::of(all[i].camera), job_->sightSummaries()[i]->farthest});
    if (sensor_) noteSensor(notes);
    const std::vector<double> conflicts = percentPerPhoto({consensus->conflicts.begin(), consensus->conflicts.end()});
    if (!outvoted.empty()) {
      notes.warnings.push_back(
          fmt::format("part of the scene lies elsewhere in these photos than in most: {}. It moved, or their cameras "
                      "are wrong. They add only what the others do not see. Keep the subject still, or leave them out.",
                      fmt::join(outvoted, ", ")));
    }
    notes.add("outvoted_photos", outvoted.size());
    doubtDepths(input<PhotoSet>().names, conflicts, outvoted, notes);
    notes.add("depth_conflict", conflicts);
    notes.add("depth_coverage", percentPerPhoto(coverages));
    notes.add("points", count);
    notes.summary = fmt::format("{} points", count);
    return fused;
  }

  std::vector<ViewPlan> placedPlans_;
  std::optional<ItemCache<Image<DepthPixel>>> placedMaps_;
  std::unique_ptr<SensorSet> sensor_;
  std::optional<SensorViews> sensorViews_;
  std::optional<FusionJob> job_;
};

template StageType describe<FuseStage>();

}  // namespace resurface

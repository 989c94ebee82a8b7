#include "pipeline/stages/gauge.h"

#include <fmt/core.h>

#include "geometry/frame/pose_fit.h"
#include "geometry/frame/vertical.h"
#include "pipeline/store/anchor.h"

namespace resurface {
namespace {

void noteBadFixes(const PhotoSet& set, const GpsFit& fit, StageNotes& notes) {
  for (const auto& [photo, metres] : fit.outliers) {
    notes.warnings.push_back(
        fmt::format("the GPS position of {} is {:.0f} m off, and is ignored.", set.names[photo], metres));
  }
  for (const auto& [photo, metres] : fit.heightOutliers) {
    notes.warnings.push_back(
        fmt::format("the GPS altitude of {} is {:.0f} m off, and is ignored.", set.names[photo], metres));
  }
  for (const auto& [photo, metres] : fit.steps) {
    notes.warnings.push_back(
        fmt::format("from {} on, the GPS altitudes read {:.0f} m {}, as after another take-off. That step is taken "
                    "out, and heights follow the first photos.",
                    set.names[photo], magnitude(metres), metres > 0 ? "higher" : "lower"));
  }
}

WorldFrame fixGauge(const PhotoSet& set, const Photos& photos, const SparseOptions& options,
                    const std::optional<GeoPosition>& origin, SparseModel& model, StageNotes& notes) {
  const Vertical vertical = findVertical(model, set.ups, set.sensors);
  standUpright(model, set.ups, vertical.up);
  const WorldFrame local{.upFrom = vertical.from};
  if (!origin) return local;
  const std::optional<GpsFit> fit =
      anchorToGps(model, photos, {localPositions(set.fixes, *origin), set.sensors, vertical.error}, options);
  if (!fit) {
    notes.warnings.emplace_back(
        "the GPS positions are too few, too close together or too noisy to give a scale, "
        "so the model is not in metres.");
    return local;
  }
  noteBadFixes(set, *fit, notes);
  return WorldFrame::ofGps(*origin, fit->typicalError);
}

}  // namespace

WorldFrame chooseFrame(const Path& folder, const PhotoSet& set, const Photos& photos, const SparseOptions& options,
                       SparseModel& model, StageNotes& notes) {
  const std::optional<Anchor> anchor = readAnchor(folder);
  std::optional<GeoPosition> origin = middleOf(set.fixes);
  if (origin && anchor && anchor->frame.geodeticOrigin) origin = anchor->frame.geodeticOrigin;
  const WorldFrame fresh = fixGauge(set, photos, options, origin, model, notes);
  // About the same origin, GPS gives the same frame, and the added fixes place the model better in it.
  if (!anchor || (fresh.geodeticOrigin && anchor->frame.geodeticOrigin)) return fresh;
  std::vector<std::optional<Pose>> targets;
  for (const std::string& name : set.names) {
    const auto found = anchor->poses.find(name);
    targets.push_back(found == anchor->poses.end() ? std::nullopt : std::optional(found->second));
  }
  const std::optional<Similarity> similarity = fitToPoses(model, targets);
  notes.add("frame_kept", similarity ? 1.0 : 0.0);
  if (!similarity) {
    notes.warnings.emplace_back(
        "the cameras no longer lie as they did before photos were added, so the model has a new frame. Set any region "
        "and scale again.");
    return fresh;
  }
  transform(model, *similarity);
  if (fresh.geodeticOrigin) {
    notes.warnings.emplace_back(
        "the model keeps its frame from before photos were added. To have it in metres by GPS, remove "
        "stages/anchor.json and run again.");
  }
  return anchor->frame;
}

}  // namespace resurface

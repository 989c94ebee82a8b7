#include "pipeline/frame/gps.h"

#include <fmt/core.h>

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

}  // namespace

std::optional<WorldFrame> applyGps(const FrameInputs& inputs, double tiltError, SparseModel& model, StageNotes& notes) {
  const PhotoSet& set = inputs.set;
  const std::optional<GeoPosition> middle = middleOf(set.fixes);
  if (!middle) return std::nullopt;
  // About the anchor's origin, further photos give the same frame.
  const std::optional<Anchor>& anchor = inputs.project.anchor;
  const GeoPosition origin = anchor ? anchor->frame.geodeticOrigin.value_or(*middle) : *middle;
  const std::optional<GpsFit> fit = anchorToGps(
      model, inputs.photos, {localPositions(set.fixes, origin), set.sensors, tiltError}, inputs.observationsPerPhoto);
  if (!fit) return std::nullopt;
  noteBadFixes(set, *fit, notes);
  return WorldFrame::ofGps(origin, fit->typicalError);
}

}  // namespace resurface

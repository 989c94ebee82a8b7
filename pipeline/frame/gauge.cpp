#include "pipeline/frame/gauge.h"

#include <fmt/core.h>

#include "geometry/frame/pose_fit.h"
#include "geometry/frame/vertical.h"
#include "pipeline/frame/scale_bar.h"
#include "pipeline/project/anchor.h"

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

std::optional<WorldFrame> frameOfGps(const GaugeInputs& inputs, const GeoPosition& origin, double tiltError,
                                     SparseModel& model, StageNotes& notes) {
  const PhotoSet& set = inputs.set;
  const std::optional<GpsFit> fit =
      anchorToGps(model, inputs.photos, {localPositions(set.fixes, origin), set.sensors, tiltError}, inputs.options);
  if (fit) {
    noteBadFixes(set, *fit, notes);
    return WorldFrame::ofGps(origin, fit->typicalError);
  }
  if (inputs.object.passes.empty()) {
    notes.warnings.emplace_back(
        "the GPS positions are too few, too close together or too noisy to give a scale, "
        "so the model is not in metres.");
  }
  return std::nullopt;
}

bool wantsTrueScale(const GaugeInputs& inputs) { return inputs.options.markerSize > 0 || !inputs.bars.bars.empty(); }

// Returns what gave the scale, if anything did.
std::optional<WorldFrame::Evidence> giveTrueScale(const GaugeInputs& inputs, SparseModel& model, StageNotes& notes) {
  ScaleBars bars = inputs.bars;
  if (inputs.options.markerSize > 0) {
    const MarkerSet markers = findMarkers(inputs.photos);
    const std::vector<std::vector<uint32_t>>& passes = inputs.object.passes;
    for (const std::vector<uint32_t>& pass : passes.empty() ? std::vector(1, model.registeredPhotos()) : passes)
      addMarkerSides(markers, pass, inputs.options.markerSize, bars);
  }
  const std::optional<ScaleFit> fit = adjustAndMeasureScale(bars, inputs.options.observations, model);
  if (fit) transform(model, {fit->scale});
  const bool usedMarks = fit && fit->used.front() < inputs.bars.bars.size();
  const bool usedMarkers = fit && fit->used.back() >= inputs.bars.bars.size();
  if (inputs.options.markerSize > 0 && !usedMarkers) {
    notes.warnings.emplace_back(
        "no ArUco or AprilTag marker was found in two photos, so --marker-size gives the model no scale. Keep whole "
        "markers in view, on the support; `resurface markers` writes a sheet of them.");
  }
  if (!inputs.bars.bars.empty() && !usedMarks) {
    notes.warnings.emplace_back(
        "the marks of the scale bar do not fit the model, and give it no scale. Mark the same two points, in the same "
        "order, in photos of one pass that were taken well apart.");
  }
  if (!fit) return std::nullopt;
  notes.add("scale_bars", fit->used.size());
  notes.add("scale_uncertainty_percent", 100 * fit->uncertainty);
  if (3 * fit->rejected > fit->used.size()) {
    notes.doubts.push_back(
        fmt::format("Of the known lengths in {} to {}, {} do not fit the other {}, so the scale may be wrong: use "
                    "markers of one size, and keep them flat and still.",
                    inputs.set.names.front(), inputs.set.names.back(), fit->rejected, fit->used.size()));
  }
  return usedMarkers ? WorldFrame::Evidence::Markers : WorldFrame::Evidence::ScaleBars;
}

// Only the first pass was taken with the object upright.
Vertical verticalOf(const GaugeInputs& inputs, const SparseModel& model) {
  const std::vector<std::vector<uint32_t>>& passes = inputs.object.passes;
  const SparseModel first = passes.size() > 1 ? partOf(model, passes[0]) : SparseModel{};
  return findVertical(first.points.empty() ? model : first, inputs.set.ups, inputs.set.sensors);
}

WorldFrame fixGauge(const GaugeInputs& inputs, const std::optional<GeoPosition>& origin, SparseModel& model,
                    StageNotes& notes) {
  const Vertical vertical = verticalOf(inputs, model);
  standUpright(model, inputs.set.ups, vertical.up);
  WorldFrame frame{.upFrom = vertical.from};
  // Known lengths measure far more finely than GPS does.
  if (const auto evidence = wantsTrueScale(inputs) ? giveTrueScale(inputs, model, notes) : std::nullopt) {
    frame.units = WorldFrame::Units::Metres;
    frame.unitsFrom = *evidence;
  } else if (origin && inputs.object.passes.size() < 2) {
    if (const auto placed = frameOfGps(inputs, *origin, vertical.error, model, notes)) return *placed;
  }
  if (standOnSupport(inputs.object, model)) frame.upFrom = frame.originFrom = WorldFrame::Evidence::Support;
  return frame;
}

std::optional<Similarity> fitToNamedPoses(const SparseModel& model, const PhotoSet& set,
                                          const std::map<std::string, Pose>& poses) {
  std::vector<std::optional<Pose>> targets;
  for (const std::string& name : set.names) {
    const auto found = poses.find(name);
    targets.push_back(found == poses.end() ? std::nullopt : std::optional(found->second));
  }
  return fitToPoses(model, targets);
}

// Returns whether the model still fits the cameras as the user placed them.
bool placeByHand(const GaugeInputs& inputs, WorldFrame& frame, SparseModel& model, StageNotes& notes) {
  const std::optional<Similarity> similarity = fitToNamedPoses(model, inputs.set, inputs.edits.poses);
  if (!similarity) {
    notes.warnings.emplace_back(
        "the cameras no longer lie as they did when you placed the model, so it is neither turned nor cropped. Place "
        "it again.");
    return false;
  }
  // A scale that was measured stays, whatever the model had when it was placed.
  const bool isMeasured = frame.units == WorldFrame::Units::Metres;
  const double factor = isMeasured ? 1 / similarity->scale : 1;
  transform(model, {similarity->scale * factor, similarity->rotation, similarity->shift * factor});
  frame.upFrom = frame.originFrom = WorldFrame::Evidence::Convention;
  if (!isMeasured) notes.add("frame_kept", 1.0);
  notes.add("placement_scale", factor);
  return true;
}

}  // namespace

WorldFrame chooseFrame(const GaugeInputs& inputs, SparseModel& model, StageNotes& notes) {
  const PhotoSet& set = inputs.set;
  if (set.hasCameras()) {
    if (wantsTrueScale(inputs))
      notes.warnings.emplace_back("given cameras keep their scale. To measure it anew, add --ignore-calibration.");
    return WorldFrame::ofGivenCameras(upAxisOf(model, set.ups));
  }
  const std::optional<Anchor> anchor = readAnchor(inputs.folder);
  std::optional<GeoPosition> origin = middleOf(set.fixes);
  if (origin && anchor && anchor->frame.geodeticOrigin) origin = anchor->frame.geodeticOrigin;
  WorldFrame fresh = fixGauge(inputs, origin, model, notes);
  if (!inputs.edits.poses.empty() && !fresh.geodeticOrigin && placeByHand(inputs, fresh, model, notes)) return fresh;
  // About the same origin, GPS gives the same frame, and the added fixes place the model better in it.
  if (!anchor || (fresh.geodeticOrigin && anchor->frame.geodeticOrigin)) return fresh;
  // A frame that the user has asked for comes first.
  if (wantsTrueScale(inputs) || !inputs.object.passes.empty()) return fresh;
  const std::optional<Similarity> similarity = fitToNamedPoses(model, set, anchor->poses);
  notes.add("frame_kept", similarity ? 1.0 : 0.0);
  if (!similarity) {
    notes.warnings.emplace_back(
        "the cameras no longer lie as they did in the earlier run, so the model has a new frame. Set any region "
        "and scale again.");
    return fresh;
  }
  transform(model, *similarity);
  if (fresh.geodeticOrigin) {
    notes.warnings.emplace_back(
        "the model keeps the frame of the earlier run. To have it in metres by GPS, remove "
        "stages/anchor.json and run again.");
  }
  return anchor->frame;
}

}  // namespace resurface

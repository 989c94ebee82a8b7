#include "pipeline/frame/known_lengths.h"

#include <fmt/core.h>

#include "geometry/frame/mean_over.h"
#include "pipeline/frame/baseline.h"
#include "pipeline/frame/scale_bar.h"

namespace resurface {
namespace {

void rescalePlacedModel(double scale, double gpsError, SparseModel& model, StageNotes& notes) {
  const std::vector<uint32_t> photos = model.registeredPhotos();
  const auto centreOf = [&](uint32_t photo) { return model.camera(photo).pose.centre; };
  const Vec3d middle = meanOver(photos, centreOf);
  const double spread =
      std::sqrt(meanOver(photos, [&](uint32_t photo) { return square(norm(centreOf(photo) - middle)); }));
  if (magnitude(scale - 1) > greater(3 * gpsError / spread, 0.05)) {
    notes.doubts.push_back(
        fmt::format("The known lengths make the model {:.3g} times as large as GPS has it, so one of them is wrong: "
                    "check the lengths, their unit and their marks.",
                    scale));
  }
  transform(model, {scale, Mat3d::identity(), middle * (1 - scale)});
}

void addMarkers(const FrameInputs& inputs, const SparseModel& model, ScaleBars& bars) {
  const MarkerSet markers = findMarkers(inputs.photos);
  const std::vector<std::vector<uint32_t>>& passes = inputs.object.passes;
  for (const std::vector<uint32_t>& pass : passes.empty() ? std::vector(1, model.registeredPhotos()) : passes)
    addMarkerSides(markers, pass, inputs.project.flags.markerSize, bars);
}

void rescale(double scale, const WorldFrame& frame, SparseModel& model, StageNotes& notes) {
  if (frame.gpsErrorMetres) return rescalePlacedModel(scale, *frame.gpsErrorMetres, model, notes);
  transform(model, {scale});
}

std::optional<WorldFrame::Evidence> applyLengthsInScene(const FrameInputs& inputs, ScaleBars bars,
                                                        const WorldFrame& frame, SparseModel& model,
                                                        StageNotes& notes) {
  const PhotoSet& set = inputs.set;
  const size_t markedBars = bars.bars.size();
  const bool hasMarkers = inputs.project.flags.markerSize > 0;
  if (markedBars == 0 && !hasMarkers) return std::nullopt;
  if (hasMarkers) addMarkers(inputs, model, bars);
  // An adjustment without the fixes, or the device's poses, would bend the model again.
  const std::optional<ScaleFit> fit = frame.gpsErrorMetres || frame.unitsFrom == WorldFrame::Evidence::DevicePoses
                                          ? measureScale(bars, model)
                                          : adjustAndMeasureScale(bars, inputs.observationsPerPhoto, model);
  const bool usedMarkers = fit && fit->used.back() >= markedBars;
  if (hasMarkers && !usedMarkers) {
    notes.warnings.emplace_back(
        "no ArUco or AprilTag marker was found in two photos, so --marker-size gives the model no scale. Keep whole "
        "markers in view, on the support; `resurface markers` writes a sheet of them.");
  }
  if (markedBars > 0 && !(fit && fit->used.front() < markedBars)) {
    notes.warnings.emplace_back(
        "the marks of the scale bar do not fit the model, and give it no scale. Mark the same two points, in the same "
        "order, in photos of one pass that were taken well apart.");
  }
  if (!fit) return std::nullopt;
  rescale(fit->scale, frame, model, notes);
  notes.add("scale_bars", fit->used.size());
  notes.add("scale_uncertainty_percent", 100 * fit->uncertainty);
  notes.summary = fmt::format(", in metres to {:.2f}%", 100 * fit->uncertainty);
  if (3 * fit->rejected > fit->used.size()) {
    notes.doubts.push_back(
        fmt::format("Of the known lengths in {} to {}, {} do not fit the other {}, so the scale may be wrong: use "
                    "markers of one size, and keep them flat and still.",
                    set.names.front(), set.names.back(), fit->rejected, fit->used.size()));
  }
  return usedMarkers ? WorldFrame::Evidence::Markers : WorldFrame::Evidence::ScaleBars;
}

}  // namespace

std::optional<WorldFrame::Evidence> applyKnownLengths(const FrameInputs& inputs, const WorldFrame& frame,
                                                      SparseModel& model, StageNotes& notes) {
  const ProjectFlags& flags = inputs.project.flags;
  ScaleBars bars = scaleBarsOf(inputs.project, inputs.set.names, inputs.set.start);
  if (bars.bars.empty() && flags.markerSize == 0 && flags.baseline == 0) return std::nullopt;
  if (inputs.set.hasCameras()) {
    notes.warnings.emplace_back("given cameras keep their scale. To measure it anew, add --ignore-calibration.");
    return std::nullopt;
  }
  const std::optional<WorldFrame::Evidence> inScene = applyLengthsInScene(inputs, std::move(bars), frame, model, notes);
  if (inScene || flags.baseline == 0) return inScene;
  const std::optional<double> scale = scaleFromBaseline(inputs, model, notes);
  if (!scale) return std::nullopt;
  rescale(*scale, frame, model, notes);
  notes.summary = ", in metres";
  return WorldFrame::Evidence::Baseline;
}

}  // namespace resurface

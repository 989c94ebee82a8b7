#include "pipeline/frame/control.h"

#include <fmt/format.h>

#include "datasets/crs/reprojection.h"
#include "geometry/statistics.h"
#include "gpu/base/error.h"
#include "pipeline/frame/control_doubts.h"
#include "pipeline/frame/control_marks.h"
#include "pipeline/frame/survey_notes.h"
#include "pipeline/project/find_control.h"

namespace resurface {
namespace {

std::vector<std::optional<GeoPosition>> geodeticPositionsOf(const ControlFile& file, bool swapsAxes = false) {
  const CoordinateSystem system = CoordinateSystem::named(file.system);
  const double toSystem = file.heightUnit > 0 ? file.heightUnit / system.unitOfHeights() : 1;
  std::vector<Vec3d> places;
  for (const ControlPoint& point : file.points) {
    const auto [x, y, z] = point.position;
    places.push_back({swapsAxes ? y : x, swapsAxes ? x : y, std::isnan(z) ? 0 : z * toSystem});
  }
  const std::vector<GeoPosition> found = Reprojection::toGeodetic(system, places);
  return {found.begin(), found.end()};
}

// In metres on the map, from the middle of the points to the nearest fix. 0 without fixes.
double distanceFromGps(const ControlFile& file, const PhotoSet& set, bool swapsAxes) try {
  const GeoPosition middle = middleOf(geodeticPositionsOf(file, swapsAxes)).value();
  double nearest = middleOf(set.fixes) ? INFINITY : 0;
  for (const std::optional<GeoPosition>& fix : set.fixes) {
    if (fix) nearest = lesser(nearest, norm(toLocal(middle, {fix->latitude, fix->longitude, middle.altitude})));
  }
  return nearest;
} catch (const Error&) {
  return INFINITY;
}

constexpr std::string_view kSwapped = "its x and y seem swapped. Give the easting or the longitude first";

void requireNearGps(const ControlFile& file, const PhotoSet& set) {
  constexpr double kFarthest = 2000;
  const double distance = distanceFromGps(file, set, false);
  if (distance < kFarthest) return;
  if (distanceFromGps(file, set, true) < kFarthest) refuseControl(file, kSwapped);
  geodeticPositionsOf(file);  // throws if they are no places at all
  refuseControl(file, fmt::format("in {}, its points lie {:.0f} km from the photos' GPS. Check the system and its zone",
                                  CoordinateSystem::named(file.system).title(), distance / 1000));
}

std::string causeOf(ControlFit::Fault fault) {
  if (fault == ControlFit::Fault::Mirrored) return std::string(kSwapped);
  if (fault == ControlFit::Fault::InALine) return "its control points lie in a line. Add one well off that line";
  return "fewer than three of its control points have a height and two marks that agree. Add points or marks";
}

// Into metres east, north and up of the origin, which it returns: that of the frame if it has one.
GeoPosition moveToLocalFrame(const ControlFile& file, const WorldFrame& frame, std::span<SurveyedPoint> points) {
  const std::vector<std::optional<GeoPosition>> positions = geodeticPositionsOf(file);
  const GeoPosition origin = frame.geodeticOrigin.value_or(middleOf(positions).value());
  for (size_t i = 0; i < points.size(); ++i) {
    const Vec3d local = toLocal(origin, positions[i].value());
    points[i].position = {local.x, local.y, std::isnan(file.points[i].position.z) ? NAN : local.z};
  }
  return origin;
}

// Beside x and y in feet, surveyors give heights in feet and OpenDroneMap's users in metres. The site's relief tells
// which, and where it is flat, the GPS altitudes do.
bool seemHeightsMetres(const ControlFile& file, const WorldFrame& frame, const SparseModel& model,
                       std::vector<SurveyedPoint> points) {
  struct Reading {
    double misfit, offset;
  };
  const auto readAs = [&](double unit) {
    ControlFile trial = file;
    trial.heightUnit = unit;
    moveToLocalFrame(trial, frame, points);
    std::vector<double> offsets;
    for (const PointVerdict& verdict : checkAgainst(model, points)) {
      if (verdict.error && !std::isnan(verdict.error->z)) offsets.push_back(magnitude(verdict.error->z));
    }
    return Reading{rigidMisfitOf(model, points).value_or(0),
                   frame.geodeticOrigin && !offsets.empty() ? median(offsets) : 0};
  };
  const Reading own = readAs(0);
  const Reading metres = readAs(1);
  if (greater(own.misfit, metres.misfit) > 2.5 * lesser(own.misfit, metres.misfit)) return metres.misfit < own.misfit;
  // A drone's altitudes can be off by the geoid and by its barometer.
  constexpr double kAltitudeError = 60;
  return own.offset > kAltitudeError && metres.offset < own.offset / 3;
}

WorldFrame placeOnControl(ControlFile file, const FrameInputs& inputs, WorldFrame frame, SparseModel& model,
                          StageNotes& notes) {
  std::vector<SurveyedPoint> points = markedPointsOf(file, inputs, model, notes);
  // The viewer needs the cameras to help with the marks.
  if (std::ranges::all_of(points, &Track::empty, &SurveyedPoint::marks)) {
    notes.doubts.push_back(
        fmt::format("No point of {} is marked in a photo, so they do not place the model: mark them in "
                    "`resurface view`, and run again.",
                    file.path.filename().string()));
    return frame;
  }
  std::optional<GeoPosition> origin;
  if (!isLocal(file)) {
    requireNearGps(file, inputs.set);
    const CoordinateSystem system = CoordinateSystem::named(file.system);
    if (file.heightUnit == 0 && system.heights.empty() && system.unitOfHeights() != 1 &&
        seemHeightsMetres(file, frame, model, points)) {
      file.heightUnit = 1;
      notes.warnings.push_back(
          fmt::format("the heights of {} fit as metres, and not in the {} of its x and y, so they are taken as metres.",
                      file.path.filename().string(), nameOfUnit(system.unit)));
    }
    origin = moveToLocalFrame(file, frame, points);
  }
  ControlFit fit = fitToControl(model, points, inputs.observationsPerPhoto / 3);
  if (fit.fault == ControlFit::Fault::None) {
    using Evidence = WorldFrame::Evidence;
    frame = {origin ? WorldFrame::CoordinateSystem::EastNorthUp : WorldFrame::CoordinateSystem::Given,
             Evidence::ControlPoints,
             {0, 0, 1},
             Evidence::ControlPoints,
             WorldFrame::Units::Metres,
             Evidence::ControlPoints,
             {},
             origin};
  } else {
    if (fit.fault == ControlFit::Fault::Mirrored || !origin || !frame.geodeticOrigin)
      refuseControl(file, causeOf(fit.fault));
    if (!std::ranges::all_of(points, &SurveyedPoint::isCheck)) {
      notes.warnings.push_back(fmt::format("GPS places the model, and {} only checks it: {}.",
                                           file.path.filename().string(), causeOf(fit.fault)));
    }
    for (SurveyedPoint& point : points) point.isCheck = true;
    fit.points = checkAgainst(model, points);
  }
  doubtControl(file, points, fit, model, frame.gpsErrorMetres ? statedAccuracyOf(inputs.set) : 0, notes);
  noteControl(file, points, fit, inputs.set.names, groundResolutionOf(model), notes);
  return frame;
}

}  // namespace

WorldFrame applyControl(const FrameInputs& inputs, const WorldFrame& frame, SparseModel& model, StageNotes& notes) {
  const ControlFile& file = inputs.project.dataset.control;
  if (file.path.empty()) {
    if (inputs.project.flags.checks.empty()) return frame;
    throw Error(Error::Kind::BadInput,
                "--check names control points, and the set has none. Give --control FILE, or --check none.");
  }
  if (inputs.set.hasCameras()) {
    notes.warnings.push_back(fmt::format("{} is not used with given cameras. To use it, add --ignore-calibration.",
                                         file.path.filename().string()));
    return frame;
  }
  try {
    if (!file.fault.empty()) throw Error(Error::Kind::BadInput, file.fault);
    return placeOnControl(file, inputs, frame, model, notes);
  } catch (const Error& error) {
    if (file.isNamed || error.kind() != Error::Kind::BadInput) throw;
    notes.doubts.push_back(fmt::format("The control points are not used, since {}", error.what()));
    return frame;
  }
}

}  // namespace resurface

#include "pipeline/frame/control.h"

#include <fmt/format.h>

#include <map>
#include <set>
#include <sstream>

#include "datasets/crs/reprojection.h"
#include "features/markers/markers.h"
#include "gpu/base/error.h"
#include "pipeline/frame/scale_bar.h"
#include "pipeline/frame/survey_notes.h"
#include "pipeline/project/find_control.h"

namespace resurface {
namespace {

constexpr float kMarkUncertainty = 0.5F;  // pixels

[[noreturn]] void refuseControl(const ControlFile& file, std::string_view cause) {
  throw Error(Error::Kind::BadInput, fmt::format("{} cannot place the model: {}.", file.path.string(), cause));
}

// Lists name a photo without its folder, and often in another case.
class PhotosByName {
 public:
  explicit PhotosByName(std::span<const std::string> names) {
    for (uint32_t photo = 0; photo < names.size(); ++photo) {
      exact_[names[photo]] = photo;
      alike_.emplace(looseNameOf(names[photo]), photo);
    }
  }

  [[nodiscard]] std::optional<uint32_t> find(const std::string& name) const {
    if (exact_.contains(name)) return exact_.at(name);
    const auto [first, end] = alike_.equal_range(looseNameOf(name));
    return first != end && std::next(first) == end ? std::optional(first->second) : std::nullopt;
  }

 private:
  static std::string looseNameOf(const Path& name) { return lowerCase(name.filename().string()); }

  std::map<std::string, uint32_t> exact_;
  std::multimap<std::string, uint32_t> alike_;
};

// Where the diagonals meet.
Vec2d centreOf(const Marker& marker) {
  const auto diagonal = [&](int k) {
    return cross(homogeneous(marker.corners[k]), homogeneous(marker.corners[k + 2]));
  };
  const Vec3d meeting = cross(diagonal(0), diagonal(1));
  return Vec2d{meeting.x, meeting.y} * (1 / meeting.z);
}

bool isUnmarked(const SurveyedPoint& point) { return point.marks.empty(); }

// A point without marks is the centre of the coded marker whose id its name ends in.
void addMarksOfMarkers(const ControlFile& file, const Photos& photos, std::vector<SurveyedPoint>& points) {
  if (std::ranges::none_of(points, isUnmarked)) return;
  const MarkerSet markers = findMarkers(photos);
  for (size_t i = 0; i < points.size(); ++i) {
    const std::string& name = file.points[i].name;
    const std::string digits = name.substr(name.find_last_not_of("0123456789") + 1);
    if (!isUnmarked(points[i]) || digits.empty() || digits.size() > 6) continue;
    for (uint32_t photo = 0; photo < photos.size(); ++photo) {
      const auto found = std::ranges::find(markers.photos[photo], std::stoi(digits), &Marker::id);
      if (found != markers.photos[photo].end())
        points[i].marks.push_back({photo, centreOf(*found).as<float>(), 2, kMarkUncertainty});
    }
  }
}

std::vector<SurveyedPoint> markedPointsOf(const ControlFile& file, const FrameInputs& inputs, StageNotes& notes) {
  std::vector<SurveyedPoint> points;
  std::set<std::string> absent;
  std::set<std::string> unseenChecks;
  std::istringstream names(inputs.project.flags.checks);
  for (std::string name; std::getline(names, name, ',');) unseenChecks.insert(name);
  const PhotosByName photos(inputs.set.names);
  for (const ControlPoint& point : file.points) {
    std::map<uint32_t, Vec2d> marks;
    for (const ControlMark& mark : point.marks) {
      const std::optional<uint32_t> photo = photos.find(mark.photo);
      if (photo) marks[*photo] = mark.pixel;
      if (!photo) absent.insert(mark.photo);
    }
    for (const Observation& mark : marksOf(inputs.project.edits, point.name, inputs.set.names))
      marks[mark.photo] = mark.pixel.as<double>();
    points.push_back({point.position, point.accuracy, {}, unseenChecks.erase(point.name) > 0});
    for (const auto& [photo, pixel] : marks)
      points.back().marks.push_back({photo, pixel.as<float>(), 2, kMarkUncertainty});
  }
  if (!absent.empty()) {
    notes.warnings.push_back(fmt::format("{} marks {} photos that the run lacks, such as {}.",
                                         file.path.filename().string(), absent.size(), *absent.begin()));
  }
  if (!unseenChecks.empty())
    refuseControl(file, fmt::format("it has no point \"{}\" for --check to name. Name others, or give --check none",
                                    *unseenChecks.begin()));
  addMarksOfMarkers(file, inputs.photos, points);
  return points;
}

std::vector<std::optional<GeoPosition>> geodeticPositionsOf(const ControlFile& file, bool swapsAxes = false) {
  std::vector<Vec3d> places;
  for (const ControlPoint& point : file.points) {
    const auto [x, y, z] = point.position;
    places.push_back({swapsAxes ? y : x, swapsAxes ? x : y, std::isnan(z) ? 0 : z});
  }
  const std::vector<GeoPosition> found = Reprojection::toGeodetic(CoordinateSystem::named(file.system), places);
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

WorldFrame placeOnControl(const ControlFile& file, const FrameInputs& inputs, WorldFrame frame, SparseModel& model,
                          StageNotes& notes) {
  std::vector<SurveyedPoint> points = markedPointsOf(file, inputs, notes);
  // The viewer needs the cameras to help with the marks.
  if (std::ranges::all_of(points, isUnmarked)) {
    notes.doubts.push_back(
        fmt::format("No point of {} is marked in a photo, so they do not place the model: mark them in "
                    "`resurface view`, and run again.",
                    file.path.filename().string()));
    return frame;
  }
  std::optional<GeoPosition> origin;
  if (!isLocal(file)) {
    requireNearGps(file, inputs.set);
    const std::vector<std::optional<GeoPosition>> positions = geodeticPositionsOf(file);
    origin = frame.geodeticOrigin ? frame.geodeticOrigin : middleOf(positions);
    for (size_t i = 0; i < points.size(); ++i) {
      const Vec3d local = toLocal(*origin, *positions[i]);
      points[i].position = {local.x, local.y, std::isnan(points[i].position.z) ? NAN : local.z};
    }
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

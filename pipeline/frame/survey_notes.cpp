#include "pipeline/frame/survey_notes.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "features/photos/pixel_regions.h"
#include "geometry/frame/gps_fit.h"
#include "geometry/statistics.h"
#include "pipeline/project/find_control.h"

namespace resurface {
namespace {

using Details = nlohmann::ordered_json;

void addDetails(const Details& added, StageNotes& notes) {
  notes.addDetails(added.dump(-1, ' ', false, Details::error_handler_t::replace));
}

// To a tenth of a millimetre. NaN becomes null.
Details metresOf(const Vec3d& lengths) {
  const auto rounded = [](double value) { return std::round(value * 1e4) / 1e4; };
  return {rounded(lengths.x), rounded(lengths.y), rounded(lengths.z)};
}

// Each axis counts the errors that have it.
Vec3d rootMeanSquareOf(const std::vector<Vec3d>& errors) {
  const auto along = [&](int axis) {
    double sum = 0;
    double count = 0;
    for (const Vec3d& error : errors) {
      sum += std::isnan(error[axis]) ? 0 : square(error[axis]);
      count += std::isnan(error[axis]) ? 0 : 1;
    }
    return std::sqrt(sum / count);
  };
  return {along(0), along(1), along(2)};
}

double lengthOf(const Vec3d& error) { return norm(Vec3d{error.x, error.y, std::isnan(error.z) ? 0 : error.z}); }

void remarkOnPoint(const std::string& name, const PointVerdict& verdict, std::span<const std::string> photoNames,
                   StageNotes& notes) {
  for (const uint32_t photo : verdict.wrongMarks)
    notes.warnings.push_back(fmt::format("the mark of {} in {} is wrong, and is left out.", name, photoNames[photo]));
  if (!verdict.error) {
    notes.warnings.push_back(
        fmt::format("{} is not used: it needs marks that agree in two of the model's photos.", name));
  } else if (verdict.isBlunder) {
    notes.warnings.push_back(
        fmt::format("{} is {:.2f} m off the other control points, and is left out. Check its "
                    "coordinates.",
                    name, lengthOf(*verdict.error)));
  }
}

// The plan view of the ground that has points, in square cells.
struct OverlapMap {
  static constexpr int kLongerSide = 80;
  Vec2d low{};  // the south-west corner
  double cell = 0;
  PixelSet covered{};
  std::vector<int> photos{};  // that frame each cell
};

OverlapMap overlapOf(const SparseModel& model) {
  std::array<std::vector<double>, 3> along;
  for (const SparsePoint& point : model.points) {
    for (int axis = 0; axis < 3; ++axis) along[axis].push_back(point.position[axis]);
  }
  constexpr double kStrays = 0.002;
  const Vec2d low{quantile(along[0], kStrays), quantile(along[1], kStrays)};
  const Vec2d extent = Vec2d{quantile(along[0], 1 - kStrays), quantile(along[1], 1 - kStrays)} - low;
  const double cell = greater(greater(extent.x, extent.y), 1e-3) / (OverlapMap::kLongerSide - 1);
  PixelSet held{static_cast<int>(extent.x / cell) + 1, static_cast<int>(extent.y / cell) + 1};
  std::vector<double> heights(held.members.size(), median(along[2]));
  for (const SparsePoint& point : model.points) {
    const Vec2d at = (Vec2d{point.position.x, point.position.y} - low) * (1 / cell);
    if (at.x < 0 || at.y < 0 || at.x >= held.width || at.y >= held.height) continue;
    const int index = static_cast<int>(at.y) * held.width + static_cast<int>(at.x);
    held.members[index] = 1;
    heights[index] = point.position.z;
  }
  OverlapMap map{low, cell, held.closed(3), std::vector<int>(heights.size())};
  for (const uint32_t photo : model.registeredPhotos()) {
    const Camera camera = model.camera(photo);
    for (int i = 0; i < std::ssize(heights); ++i) {
      const Vec2d at = low + (Vec2<int>{i % held.width, i / held.width}.as<double>() + Vec2d{0.5, 0.5}) * cell;
      map.photos[i] += map.covered.members[i] != 0 && camera.sees({at.x, at.y, heights[i]}) ? 1 : 0;
    }
  }
  return map;
}

}  // namespace

void noteControl(const ControlFile& file, std::span<const SurveyedPoint> points, const ControlFit& fit,
                 std::span<const std::string> photoNames, double groundResolution, StageNotes& notes) {
  Details control{{"points", Details::array()}, {"rejected_marks", Details::array()}};
  std::array<std::vector<Vec3d>, 2> errors;  // of control points and of check points
  for (size_t i = 0; i < points.size(); ++i) {
    const std::string& name = file.points[i].name;
    const PointVerdict& verdict = fit.points[i];
    remarkOnPoint(name, verdict, photoNames, notes);
    for (const uint32_t photo : verdict.wrongMarks)
      control["rejected_marks"].push_back({{"name", name}, {"file", photoNames[photo]}});
    if (!verdict.error) continue;
    const bool isCheck = points[i].isCheck || verdict.isBlunder || std::isnan(points[i].position.z);
    if (!verdict.isBlunder) errors[isCheck ? 1 : 0].push_back(*verdict.error);
    control["points"].push_back({{"name", name},
                                 {"role", isCheck ? "check" : "control"},
                                 {"error_metres", metresOf(*verdict.error)},
                                 {"position", metresOf(points[i].position)}});
  }
  if (!errors[0].empty()) control["control_rms_metres"] = metresOf(rootMeanSquareOf(errors[0]));
  if (!errors[1].empty()) control["check_rms_metres"] = metresOf(rootMeanSquareOf(errors[1]));
  const auto statesNone = [](const SurveyedPoint& point) { return !point.isCheck && !point.accuracy; };
  if (norm(fit.accuracy) > 10 * groundResolution && std::ranges::any_of(points, statesNone)) {
    notes.warnings.push_back(
        fmt::format("the control points fit the photos only to {:.2f} m across and {:.2f} m in height, so they place "
                    "the model but do not shape it.",
                    fit.accuracy.x, fit.accuracy.y));
  }
  control["crs"] = file.system;
  if (file.heightUnit > 0) control["height_unit_metres"] = file.heightUnit;
  addDetails({{"control", control}}, notes);
  if (!isLocal(file)) addDetails({{"crs", file.system}}, notes);
}

double statedAccuracyOf(const PhotoSet& set) {
  std::vector<double> stated;
  for (const SensorTags& tags : set.sensors)
    stated.push_back(tags.horizontalError > 0 ? tags.horizontalError : kUnstatedGpsAccuracy);
  return median(stated);
}

void noteSurvey(const SparseModel& model, const WorldFrame& frame, const PhotoSet& set, StageNotes& notes) {
  if (!frame.geodeticOrigin && frame.originFrom != WorldFrame::Evidence::ControlPoints) return;
  const OverlapMap map = overlapOf(model);
  Details rows = Details::array();
  for (int y = map.covered.height; y-- > 0;) {
    std::string row;
    for (int x = 0; x < map.covered.width; ++x) row += "0123456789"[lesser(map.photos[y * map.covered.width + x], 9)];
    rows.push_back(row);
  }
  Details cameras = Details::array();
  std::vector<Vec3d> residuals;
  for (const uint32_t photo : model.registeredPhotos()) {
    const Vec3d centre = model.camera(photo).pose.centre;
    cameras.push_back({{"file", set.names[photo]}, {"position", metresOf(centre)}});
    if (!frame.geodeticOrigin || !set.fixes[photo]) continue;
    residuals.push_back(centre - toLocal(*frame.geodeticOrigin, *set.fixes[photo]));
    if (photo < set.sensors.size() && !set.sensors[photo].hasAltitude()) residuals.back().z = NAN;
    cameras.back()["error_metres"] = metresOf(residuals.back());
  }
  const auto cells = static_cast<double>(std::ranges::count(map.covered.members, 1));
  Details survey{{"ground_resolution_metres", groundResolutionOf(model)},
                 {"area_square_metres", std::round(cells * square(map.cell) * 100) / 100},
                 {"overlap", {{"west", map.low.x}, {"south", map.low.y}, {"cell_metres", map.cell}, {"rows", rows}}},
                 {"cameras", cameras}};
  if (!residuals.empty()) survey["camera_rms_metres"] = metresOf(rootMeanSquareOf(residuals));
  if (frame.gpsErrorMetres) survey["accuracy_metres"] = greater(*frame.gpsErrorMetres, statedAccuracyOf(set));
  addDetails({{"survey", survey}}, notes);
}

}  // namespace resurface

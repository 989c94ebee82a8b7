#include "pipeline/project/find_positions.h"

#include <fmt/core.h>

#include "datasets/control/photo_positions.h"
#include "datasets/crs/reprojection.h"
#include "gpu/base/error.h"
#include "pipeline/project/photos_by_name.h"
#include "pipeline/project/table_system.h"

namespace resurface {
namespace {

[[noreturn]] void refusePositions(const Path& path, std::string_view cause) {
  throw Error(Error::Kind::BadInput,
              fmt::format("{}: {} To run without it, give --positions none.", path.string(), cause));
}

std::vector<GivenFix> fixesOf(const std::vector<PhotoPosition>& rows, const CoordinateSystem& system,
                              double statedUnit) {
  // Without a unit, heights are metres, as OpenDroneMap has them.
  const double factor = (statedUnit > 0 ? statedUnit : system.heightUnit) / system.unitOfHeights();
  std::vector<Vec3d> places;
  places.reserve(rows.size());
  for (const PhotoPosition& row : rows)
    places.push_back({row.position.x, row.position.y, std::isnan(row.position.z) ? 0 : row.position.z * factor});
  const std::vector<GeoPosition> positions = Reprojection::toGeodetic(system, places);
  std::vector<GivenFix> fixes;
  for (size_t i = 0; i < rows.size(); ++i) {
    fixes.push_back({positions[i], rows[i].accuracy.value_or(Vec2d{})});
    if (std::isnan(rows[i].position.z)) fixes.back().position.altitude = NAN;
  }
  return fixes;
}

}  // namespace

Path positionListIn(const Path& input) {
  for (const Path& path : {input / "geo.txt", input / "images/geo.txt"}) {
    if (std::error_code absent; std::filesystem::is_regular_file(path, absent)) return path;
  }
  return {};
}

void addPositions(const Path& input, const ProjectFlags& flags, Dataset& dataset) {
  const Path path = flags.positions.empty() ? positionListIn(input) : Path(flags.positions);
  if (path.empty() || flags.positions == ProjectFlags::kNone) return;
  SurveyTable table = positionTableAt(path);
  std::vector<PhotoPosition> rows = readPhotoPositions(table);
  const std::string system = systemOf(table, flags.crs);
  if (needsDegrees(table, system)) rows = readPhotoPositions(table = positionTableAt(path, true));
  std::vector<GivenFix> fixes;
  try {
    fixes = fixesOf(rows, CoordinateSystem::named(system), table.frame().heightUnit);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::BadInput) throw;
    refusePositions(path, error.what());
  }
  std::vector<std::string> names;
  for (const DatasetPhoto& photo : dataset.photos) names.push_back(photo.name);
  const PhotosByName photos(names);
  std::vector<bool> isListed(names.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::optional<uint32_t> photo = photos.find(rows[i].photo);
    if (!photo) continue;
    dataset.photos[*photo].fix = fixes[i];
    isListed[*photo] = true;
  }
  const auto missing = static_cast<size_t>(std::ranges::count(isListed, false));
  if (missing == names.size())
    refusePositions(
        path, fmt::format("it lists {}, and none of the photos in {}.", printable(rows[0].photo), input.string()));
  if (missing > 0) {
    dataset.warnings.push_back(
        fmt::format("{} lacks {} of the photos, such as {}. They keep any position of their own.",
                    path.filename().string(), missing, names[std::ranges::find(isListed, false) - isListed.begin()]));
  }
  if (std::ranges::any_of(dataset.photos, [](const DatasetPhoto& photo) { return photo.pose.has_value(); }))
    dataset.warnings.push_back(fmt::format("{} is not used with given cameras. To use it, add --ignore-calibration.",
                                           path.filename().string()));
}

}  // namespace resurface

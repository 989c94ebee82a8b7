#include "datasets/control/photo_positions.h"

#include <algorithm>

namespace resurface {
namespace {

// PHOTO X Y [Z [YAW PITCH ROLL [ACROSS [HEIGHT]]]], and then any remarks.
std::optional<PhotoPosition> positionByOrder(Cells cells) {
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  const auto at = [&](size_t i) { return i < cells.size() ? coordinateIn(cells[i]) : std::nullopt; };
  const std::optional<double> x = at(1);
  const std::optional<double> y = at(2);
  if (!x || !y || cells[0].empty() || (cells.size() > 3 && !at(3) && lowerCase(cells[3]) != "nan")) return std::nullopt;
  const double across = at(7).value_or(0);
  const double up = at(8).value_or(0);
  return PhotoPosition{cells[0],
                       {*x, *y, at(3).value_or(NAN)},
                       across > 0 ? std::optional(Vec2d{across, up > 0 ? up : across}) : std::nullopt};
}

}  // namespace

SurveyTable positionTableAt(const Path& path, bool prefersDegrees) {
  return {path,
          "a table with headings such as Photo,Latitude,Longitude,Height, or a coordinate system such as EPSG:4326 and "
          "then a line of PHOTO X Y Z for each photo",
          prefersDegrees};
}

std::vector<PhotoPosition> readPhotoPositions(SurveyTable& table) {
  std::vector<PhotoPosition> positions;
  const auto byHeadings = [&] {
    const std::string photo = table.text(table.has(Quantity::Photo) ? Quantity::Photo : Quantity::Name);
    if (photo.empty()) table.fail("it names no photo. Give each one, in a column with the heading Photo");
    positions.push_back({photo, table.position(), table.accuracy()});
  };
  table.read(byHeadings, [&](std::string_view line) {
    const auto take = [&](const Cells& cells, Separator /*separator*/) {
      const std::optional<PhotoPosition> row = positionByOrder(cells);
      if (row) positions.push_back(*row);
      return row.has_value();
    };
    return splitRow(line, take).has_value();
  });
  return positions;
}

}  // namespace resurface

#include "datasets/control/control_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "datasets/io/limits.h"

namespace resurface {
namespace {

// The numbers in the cells from `first` on, up to one that holds none. Only the third, a height, may be NaN.
std::vector<double> numbersIn(const Cells& cells, size_t first) {
  std::vector<double> numbers;
  for (size_t i = first; i < cells.size(); ++i) {
    const std::optional<double> value =
        numbers.size() == 2 && lowerCase(cells[i]) == "nan" ? NAN : coordinateIn(cells[i]);
    if (!value) break;
    numbers.push_back(*value);
  }
  return numbers;
}

// X Y Z COLUMN ROW PHOTO [NAME]
std::optional<ControlPoint> markIn(const Cells& cells) {
  const std::vector<double> n = numbersIn(cells, 0);
  if (n.size() != 5 || cells.size() < 6 || !Path(cells[5]).has_extension()) return std::nullopt;
  return ControlPoint{cells.size() > 6 ? cells[6] : "", {n[0], n[1], n[2]}, {}, {{cells[5], {n[3], n[4]}}}};
}

// NAME X Y Z [ACROSS [HEIGHT]], or X Y Z NAME
std::optional<ControlPoint> pointIn(const Cells& cells) {
  if (const std::vector<double> n = numbersIn(cells, 0);
      n.size() == 3 && cells.size() == 4 && !startsComment(cells[3]) && !cells[3].starts_with('#'))
    return ControlPoint{cells[3], {n[0], n[1], n[2]}};
  const std::vector<double> n = numbersIn(cells, 1);
  if (n.size() < 3 || n.size() > 5 || (n.size() > 3 && !(n[3] > 0 && n.back() > 0))) return std::nullopt;
  // Whatever follows the numbers is a remark, unless the row starts like a mark that is unreadable.
  if (cells.size() > n.size() + 1 && cells.size() > 5 && coordinateIn(cells[0])) return std::nullopt;
  return ControlPoint{cells[0], {n[0], n[1], n[2]}, n.size() > 3 ? std::optional(Vec2d{n[3], n.back()}) : std::nullopt};
}

Cells withoutEmpty(Cells cells) {
  std::erase(cells, "");
  return cells;
}

// Without headings, only their order says what the cells are.
void requireOneReading(const Cells& cells, Separator separator, const ControlPoint& row, const SurveyTable& table) {
  const auto refuse = [&](std::string_view finding) {
    table.fail(fmt::format("{}. Add a line of headings, such as Name,Easting,Northing,Elevation", finding));
  };
  const auto first = std::ranges::find_if_not(cells, &std::string::empty);
  const auto gap = std::find(first, cells.end(), "");
  // Tabs may only line the columns up, and then the name is the likeliest to need two.
  if (gap - first < 4 && gap != cells.end() && !(separator == Separator::Tab && gap - first == 1))
    table.fail(fmt::format("cell {} is empty. Fill it in, or write NaN for a missing height", gap - cells.begin() + 1));
  if (!row.marks.empty()) return;
  const auto isWhole = [](double value) { return value == std::floor(value); };
  if (const std::optional<double> name = coordinateIn(row.name); name && !isWhole(*name) && isWhole(row.position.z))
    refuse("its name may be the first number or the last");
  constexpr double kLowestCode = 10;
  if (row.accuracy && row.accuracy->y >= kLowestCode && isWhole(row.accuracy->y))
    refuse(fmt::format("{} may be an accuracy or a code", row.accuracy->y));
}

// The separator is the first that makes sense of the line, so decimal commas and names with spaces can both occur.
std::optional<ControlPoint> rowByOrder(std::string_view line, const SurveyTable& table) {
  std::optional<ControlPoint> row;
  splitRow(line, [&](const Cells& cells, Separator separator) {
    row = markIn(withoutEmpty(cells));
    if (!row) row = pointIn(withoutEmpty(cells));
    if (row) requireOneReading(cells, separator, *row, table);
    return row.has_value();
  });
  return row;
}

ControlPoint rowByHeadings(const SurveyTable& table) {
  const bool hasMarks = table.has(Quantity::Photo) && table.has(Quantity::Column) && table.has(Quantity::Row);
  // OpenDroneMap's marks may follow the points.
  std::optional<ControlPoint> mark;
  if (!hasMarks && splitRow(table.line(), [&](const Cells& cells, Separator /*separator*/) {
        return (mark = markIn(withoutEmpty(cells))).has_value();
      }))
    return mark.value();
  ControlPoint row{table.text(Quantity::Name), table.position(), table.accuracy()};
  if (hasMarks && !table.text(Quantity::Photo).empty())
    row.marks.push_back({table.text(Quantity::Photo), {table.number(Quantity::Column), table.number(Quantity::Row)}});
  if (row.name.empty() && row.marks.empty())
    table.fail("the point has no name. Give each one, in a column with the heading Name");
  return row;
}

// Joins the rows of one point: those of one name, or without a name, of one place.
class PointIndex {
 public:
  void add(ControlPoint row, const SurveyTable& table, std::vector<ControlPoint>& points) {
    const Place place = placeOf(row);
    const size_t first = byPlace_.try_emplace(place, points.size()).first->second;
    const size_t index = row.name.empty() ? first : byName_.try_emplace(row.name, points.size()).first->second;
    if (index == points.size()) {
      if (index == limits::kControlPoints) table.fail(fmt::format("it has more points than the limit of {}", index));
      if (row.name.empty()) byName_.try_emplace(row.name = fmt::format("point{}", index + 1), index);
      return points.push_back(std::move(row));
    }
    ControlPoint& known = points[index];
    if (placeOf(known) != place)
      table.fail(fmt::format("{} has other coordinates on an earlier line", printable(row.name)));
    if (row.accuracy) known.accuracy = row.accuracy;
    std::ranges::copy(row.marks, std::back_inserter(known.marks));
  }

 private:
  using Place = std::array<double, 3>;

  static Place placeOf(const ControlPoint& point) {
    const auto [x, y, z] = point.position;
    return {x, y, std::isnan(z) ? INFINITY : z};  // NaN has no order
  }

  std::map<Place, size_t> byPlace_;
  std::map<std::string, size_t> byName_;
};

}  // namespace

SurveyTable controlTableAt(const Path& path, bool prefersDegrees) {
  return {
      path,
      "a coordinate system such as EPSG:32611, then a table with headings such as Name,Easting,Northing,Elevation, or "
      "a line of X Y Z COLUMN ROW PHOTO NAME for each mark",
      prefersDegrees};
}

ControlFile readControlFile(SurveyTable& table) {
  PointIndex index;
  ControlFile file{table.path(), ""};
  table.read([&] { index.add(rowByHeadings(table), table, file.points); },
             [&](std::string_view line) {
               std::optional<ControlPoint> row = rowByOrder(line, table);
               if (row) index.add(*row, table, file.points);
               return row.has_value();
             });
  file.system = table.frame().system;
  file.heightUnit = table.frame().heightUnit;
  return file;
}

}  // namespace resurface

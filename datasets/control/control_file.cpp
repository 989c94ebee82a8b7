#include "datasets/control/control_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "datasets/io/limits.h"
#include "datasets/io/word_reader.h"

namespace resurface {
namespace {

// The numbers in the cells from `first` on, up to one that holds none. Only the third, a height, may be NaN.
std::vector<double> numbersIn(const Cells& cells, size_t first) {
  std::vector<double> numbers;
  for (size_t i = first; i < cells.size(); ++i) {
    const double value = parseLocalNumber(cells[i]).value_or(INFINITY);
    if (!(magnitude(value) < 1e9) && !(std::isnan(value) && numbers.size() == 2)) break;
    numbers.push_back(value);
  }
  return numbers;
}

// X Y Z COLUMN ROW PHOTO [NAME], or NAME X Y Z [ACROSS [HEIGHT]].
std::optional<ControlPoint> rowOf(Cells cells) {
  std::erase(cells, "");
  if (const std::vector<double> n = numbersIn(cells, 0); n.size() == 5 && cells.size() > 5)
    return ControlPoint{
        std::string(cells.size() > 6 ? cells[6] : ""), {n[0], n[1], n[2]}, {}, {{std::string(cells[5]), {n[3], n[4]}}}};
  const std::vector<double> n = numbersIn(cells, 1);
  if (n.size() < 3 || n.size() > 5 || (n.size() > 3 && !(n[3] > 0 && n.back() > 0))) return std::nullopt;
  // Whatever follows the numbers is a remark, unless the row starts like a mark whose pixel is unreadable.
  if (cells.size() > n.size() + 1 && cells.size() > 5 && parseLocalNumber(cells[0])) return std::nullopt;
  return ControlPoint{
      std::string(cells[0]), {n[0], n[1], n[2]}, n.size() > 3 ? std::optional(Vec2d{n[3], n.back()}) : std::nullopt};
}

// The separator is the first that makes sense of the line, so decimal commas and names with spaces can both occur.
std::optional<ControlPoint> rowOf(std::string_view line) {
  std::optional<ControlPoint> row;
  splitRow(line, [&](const Cells& cells, Separator /*separator*/) { return (row = rowOf(cells)).has_value(); });
  return row;
}

bool isColumnHeadings(std::string_view line) {
  const auto hasFour = [](const Cells& cells, Separator /*separator*/) {
    return std::ssize(cells) - std::ranges::count(cells, "") >= 4;
  };
  return line.find_first_of("0123456789") == std::string::npos && splitRow(line, hasFour);
}

// PROJ and WKT hold commas and quotes of their own, so only what a spreadsheet puts round them goes.
std::string systemIn(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(" \t,;\"") + 1);
  return std::string(line.substr(std::min(line.find_first_not_of(" \t,;\""), line.size())));
}

// Joins the rows of one point: those of one name, or without a name, of one place.
class PointIndex {
 public:
  void add(ControlPoint row, const WordReader& reader, std::vector<ControlPoint>& points) {
    const Place place = placeOf(row);
    const size_t first = byPlace_.try_emplace(place, points.size()).first->second;
    const size_t index = row.name.empty() ? first : byName_.try_emplace(row.name, points.size()).first->second;
    if (index == points.size()) {
      if (index == limits::kControlPoints) reader.fail(fmt::format("it has more points than the limit of {}", index));
      if (row.name.empty()) byName_.try_emplace(row.name = fmt::format("point{}", index + 1), index);
      return points.push_back(std::move(row));
    }
    ControlPoint& known = points[index];
    if (placeOf(known) != place)
      reader.fail(fmt::format("{} has other coordinates on an earlier line", printable(row.name)));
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

ControlFile readControlFile(const Path& path) {
  WordReader reader(
      path,
      "a coordinate system such as EPSG:32611, then a line of X Y Z COLUMN ROW PHOTO NAME for each mark, or "
      "of NAME X Y Z for each point",
      "", limits::kListBytes);
  PointIndex index;
  ControlFile file{path, ""};
  while (!reader.atEnd()) {
    const std::string_view line = reader.restOfLine();
    if (std::optional<ControlPoint> row = rowOf(line)) {
      index.add(std::move(*row), reader, file.points);
    } else if (isColumnHeadings(line) || systemIn(line).empty()) {
      continue;
    } else if (file.points.empty() && file.system.empty()) {
      file.system = systemIn(line);
    } else {
      reader.fail(fmt::format("\"{}\" is neither a mark nor a point", printable(line.substr(0, 80))));
    }
  }
  if (file.points.empty()) reader.fail("it holds no point");
  return file;
}

}  // namespace resurface

#include "datasets/control/survey_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "datasets/io/limits.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

// PROJ and WKT hold commas and quotes of their own, so only what a spreadsheet puts round them goes.
std::string contentOf(std::string_view line) {
  constexpr std::string_view kRound = " \t,;\"";
  const bool isQuoted = line.starts_with('"');
  line = line.substr(0, line.find_last_not_of(kRound) + 1);
  std::string content(line.substr(std::min(line.find_first_not_of(kRound), line.size())));
  for (size_t at = 0; isQuoted && (at = content.find("\"\"", at)) != std::string::npos; ++at) content.erase(at, 1);
  return content;
}

bool isSystem(const std::string& content) {
  const std::string lower = lowerCase(content);
  constexpr std::array kStarts{"epsg:", "esri:", "ignf:", "ogc:", "urn:", "+proj", "+init", "proj=", "wgs84 utm"};
  return lower == "local" || lower.find_first_not_of("0123456789") == std::string::npos ||
         lower.find("cs[") != std::string::npos || lower.find("crs[") != std::string::npos ||
         std::ranges::any_of(kStarts, [&](const char* start) { return lower.starts_with(start); });
}

bool isTotals(const std::string& content) {
  constexpr std::array kWords{"total", "totals", "grand total", "subtotal", "sum", "mean", "average", "count"};
  std::string first = lowerCase(content.substr(0, content.find_first_of(",;\t\":-0123456789")));
  const bool isWhole = content.find_first_of("0123456789") != first.size() || first.ends_with(' ');
  first.erase(first.find_last_not_of(' ') + 1);
  return isWhole && std::ranges::count(kWords, first) > 0;
}

// A cell in quotes may hold line breaks. An inch mark within a cell opens none.
size_t endOfRow(std::string_view text, size_t begin) {
  const auto endOfLine = [&](size_t from) { return std::min(text.find_first_of("\r\n", from), text.size()); };
  const std::string_view line = text.substr(begin, endOfLine(begin) - begin);
  const size_t quote = line.rfind('"');
  const bool isOpen = std::ranges::count(line, '"') % 2 == 1 &&
                      (quote == 0 || std::string_view(",;\t").find(line[quote - 1]) != std::string_view::npos);
  const size_t closing = isOpen ? text.find('"', begin + line.size()) : std::string_view::npos;
  return endOfLine(closing == std::string_view::npos ? begin : closing);
}

}  // namespace

std::optional<double> coordinateIn(std::string_view cell) {
  constexpr std::string_view kMinusSign = "\u2212";
  const std::optional<double> value = cell.starts_with(kMinusSign)
                                          ? parseGroupedNumber(std::string("-").append(cell.substr(kMinusSign.size())))
                                          : parseGroupedNumber(cell);
  return value && magnitude(*value) < 1e9 ? value : std::nullopt;
}

SurveyTable::SurveyTable(Path path, std::string layout, bool prefersDegrees)
    : path_(std::move(path)), layout_(std::move(layout)), prefersDegrees_(prefersDegrees) {}

void SurveyTable::read(const std::function<void()>& byHeadings, const std::function<bool(std::string_view)>& byOrder) {
  const std::string text = decodedText(readFile(path_, limits::kListBytes));
  for (size_t at = 0, end = 0; at < text.size(); at = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1)) {
    end = endOfRow(text, at);
    line_ = std::string_view(text).substr(at, end - at);
    ++lineNumber_;
    const std::string content = contentOf(line_);
    if (content.empty() || lowerCase(content.substr(0, 4)) == "sep=" || (rows_ > 0 && isTotals(content))) continue;
    if (startsComment(content)) {
      if (rows_ == 0) readComment(content.substr(1));
    } else if (rows_ == 0 && isSystem(content)) {
      frame_.system = content;
    } else if (readHeadings(line_) || readUnits()) {
      continue;
    } else if (headings_) {
      splitByHeadings();
      byHeadings();
      ++rows_;
    } else if (byOrder(line_)) {
      ++rows_;
    } else {
      readPreamble();
    }
  }
  if (rows_ == 0) fail("it holds no point");
}

// Metashape writes both its system and its headings as comments.
void SurveyTable::readComment(std::string_view text) {
  constexpr std::string_view kSystem = "CoordinateSystem:";
  if (const size_t at = text.find(kSystem); at != std::string_view::npos) {
    const std::string system = contentOf(text.substr(at + kSystem.size()));
    frame_.system = system.starts_with("LOCAL_CS") ? "local" : system;
    return;
  }
  // A sentence can hold an x and a y, too.
  const std::optional<Headings> found = headingsIn(text);
  if (found && (found->separator != Separator::Space || found->columns.size() == found->count)) readHeadings(text);
}

bool SurveyTable::readHeadings(std::string_view line) {
  std::optional<Headings> found = headingsIn(line);
  if (!found) return false;
  frame_.isInDegrees = found->hasDegrees() && (prefersDegrees_ || !found->hasGrid());
  frame_.hasDegreesToo = found->hasDegrees() && !frame_.isInDegrees;
  headings_ = std::move(found);
  frame_.heightUnit = has(heightColumn()) ? headings_->columns.at(heightColumn()).unit : 0;
  return true;
}

bool SurveyTable::readUnits() {
  if (!headings_ || rows_ > 0 || line_.find_first_of("0123456789") != std::string_view::npos) return false;
  splitByHeadings();
  bool namesUnit = false;
  for (auto& [quantity, heading] : headings_->columns) {
    const std::optional<double> unit = unitNamed(text(quantity));
    namesUnit = namesUnit || unit;
    if (heading.unit == 0) heading.unit = unit.value_or(0);
  }
  frame_.heightUnit = has(heightColumn()) ? headings_->columns.at(heightColumn()).unit : 0;
  return namesUnit;
}

void SurveyTable::readPreamble() {
  constexpr size_t kMaxTitles = 20;
  const std::string content = contentOf(line_);
  // A row with a fault must not pass for a title.
  const auto isRow = [](const Cells& cells, Separator /*separator*/) {
    return std::ranges::count_if(cells, [](const std::string& cell) { return coordinateIn(cell).has_value(); }) * 2 >=
           greater<int64_t>(std::ssize(cells) - std::ranges::count(cells, ""), 4);
  };
  if (rows_ > 0 || frame_.titles.size() == kMaxTitles || splitRow(line_, isRow))
    fail(fmt::format("\"{}\" cannot be read as a row", printable(content.substr(0, 80))));
  frame_.titles.push_back(content);
}

void SurveyTable::splitByHeadings() {
  const Headings& headings = headings_.value();
  const size_t x = headings.columns.at(frame_.isInDegrees ? Quantity::Longitude : Quantity::East).index;
  const auto reaches = [&](const Cells& cells, Separator /*separator*/) {
    return cells.size() > greater<size_t>(x, 1);
  };
  cells_ = splitRow(line_, headings.separator);
  if (!reaches(cells_, headings.separator)) cells_ = splitRow(line_, reaches).value_or(cells_);
  while (cells_.size() > headings.count && cells_.back().empty()) cells_.pop_back();
  if (const std::string system = text(Quantity::System); rows_ == 0 && !system.empty()) frame_.titles.push_back(system);
}

Quantity SurveyTable::heightColumn() const {
  return has(Quantity::EllipsoidalHeight) && (frame_.isInDegrees || !has(Quantity::Height))
             ? Quantity::EllipsoidalHeight
             : Quantity::Height;
}

std::string SurveyTable::text(Quantity quantity) const {
  const size_t index = has(quantity) ? headings_.value().columns.at(quantity).index : cells_.size();
  return index < cells_.size() ? cells_[index] : "";
}

double SurveyTable::number(Quantity quantity) const {
  const std::string cell = text(quantity);
  if (const std::optional<double> value = coordinateIn(cell)) return *value;
  const std::string owner = text(has(Quantity::Name) ? Quantity::Name : Quantity::Photo);
  fail(fmt::format(
      "the cell \"{}\"{} {}", printable(headings_.value().columns.at(quantity).text),
      owner.empty() ? "" : " of " + printable(owner.substr(0, 80)),
      cell.empty() ? "is empty" : fmt::format("holds \"{}\", which is no number", printable(cell.substr(0, 40)))));
}

Vec3d SurveyTable::position() const {
  // More cells mean that a name or a number has been split, and the rest are shifted.
  if (const size_t count = headings_.value().count;
      cells_.size() > count && headings_.value().separator == Separator::Comma)
    fail(fmt::format("it has {} cells under {} headings. Put quotes round a cell that holds a comma", cells_.size(),
                     count));
  const bool hasHeight = has(heightColumn()) && lowerCase(text(heightColumn())) != "nan";
  return {number(frame_.isInDegrees ? Quantity::Longitude : Quantity::East),
          number(frame_.isInDegrees ? Quantity::Latitude : Quantity::North), hasHeight ? number(heightColumn()) : NAN};
}

std::optional<Vec2d> SurveyTable::accuracy() const {
  const auto metresOf = [&](Quantity quantity) {
    if (text(quantity).empty()) return 0.0;
    const double unit = headings_.value().columns.at(quantity).unit;
    if (number(quantity) < 0) fail(fmt::format("the accuracy {} is below 0", printable(text(quantity))));
    return number(quantity) * (unit > 0 ? unit : 1);
  };
  double across = greater(metresOf(Quantity::AccuracyEast), metresOf(Quantity::AccuracyNorth));
  for (const Quantity quantity : {Quantity::AccuracyAcross, Quantity::Accuracy})
    across = across > 0 ? across : metresOf(quantity);
  const double up = metresOf(Quantity::AccuracyUp);
  if (across == 0 && up == 0) return std::nullopt;
  return Vec2d{across > 0 ? across : up, up > 0 ? up : across};
}

void SurveyTable::fail(std::string_view cause) const {
  throw Error(Error::Kind::BadInput,
              fmt::format("{}, line {}: {}. The file should hold {}.", path_.string(), lineNumber_, cause, layout_));
}

}  // namespace resurface

#include "datasets/io/text_table.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

namespace resurface {
namespace {

std::string_view withoutPadding(std::string_view cell) {
  constexpr std::string_view kPadding = " \t\"";
  cell.remove_prefix(std::min(cell.find_first_not_of(kPadding), cell.size()));
  return cell.substr(0, cell.find_last_not_of(kPadding) + 1);
}

}  // namespace

bool startsComment(std::string_view text) {
  constexpr std::array kSpreadsheetErrors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  return text.starts_with('#') &&
         std::ranges::none_of(kSpreadsheetErrors, [&](const char* error) { return text.starts_with(error); });
}

Cells splitRow(std::string_view line, Separator separator) {
  constexpr std::array<std::string_view, 4> kLetters{";", "\t", " \t", ","};
  const std::string_view letters = kLetters.at(static_cast<size_t>(separator));
  Cells cells;
  size_t begin = 0;
  bool isQuoted = false;
  for (size_t at = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] == '"') isQuoted = !isQuoted;
    if (at < line.size() && (isQuoted || letters.find(line[at]) == std::string_view::npos)) continue;
    cells.push_back(withoutPadding(line.substr(begin, at - begin)));
    begin = at + 1;
  }
  if (separator == Separator::Space) std::erase(cells, "");
  return cells;
}

std::optional<Cells> splitRow(std::string_view line, const std::function<bool(const Cells&, Separator)>& fits) {
  const std::string_view inner = withoutPadding(line.substr(0, line.find_last_not_of(",;") + 1));
  if (line.starts_with('"') && inner.find('"') == std::string_view::npos) line = inner;
  for (const Separator separator : {Separator::Semicolon, Separator::Tab, Separator::Space, Separator::Comma}) {
    if (Cells cells = splitRow(line, separator); fits(cells, separator)) return cells;
  }
  return std::nullopt;
}

std::optional<double> parseNumber(std::string_view word) {
  double value = 0;
  const auto [end, problem] = std::from_chars(word.begin() + (word.starts_with('+') ? 1 : 0), word.end(), value);
  return problem == std::errc() && end == word.end() ? std::optional(value) : std::nullopt;
}

std::optional<double> parseLocalNumber(std::string_view word) {
  if (word.find(',') == std::string_view::npos || word.ends_with(',')) return parseNumber(word);
  std::string withPoint(word);
  std::ranges::replace(withPoint, ',', '.');
  return parseNumber(withPoint);
}

}  // namespace resurface

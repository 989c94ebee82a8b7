#include <fmt/core.h>

#include <algorithm>

#include "datasets/clouds/table_formats.h"

namespace resurface {
namespace {

using Cells = std::vector<std::string_view>;

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kPadding = " \t\"/";  // a header may start with //
  text.remove_prefix(std::min(text.find_first_not_of(kPadding), text.size()));
  return text.substr(0, text.find_last_not_of(kPadding) + 1);
}

// A separator within quotes does not split.
Cells splitAt(std::string_view line, std::string_view separators) {
  Cells cells;
  size_t begin = 0;
  bool isQuoted = false;
  for (size_t at = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] == '"') isQuoted = !isQuoted;
    if (at < line.size() && (isQuoted || separators.find(line[at]) == std::string_view::npos)) continue;
    cells.push_back(trimmed(line.substr(begin, at - begin)));
    begin = at + 1;
  }
  return cells;
}

// Removes the commas from a number such as "2,771.946". Without a decimal point a comma might be a decimal comma, so
// the cell is left as it is, to be refused.
std::string withoutThousandsCommas(std::string_view cell) {
  std::string number(cell);
  const size_t first = cell.find(',');
  const size_t point = cell.find('.');
  const size_t sign = cell.starts_with('-') || cell.starts_with('+') ? 1 : 0;
  if (first >= point || point == std::string_view::npos || first == sign || first > sign + 3) return number;
  for (size_t at = first; at < cell.size(); ++at) {
    if ((cell[at] == ',') != (at < point && (point - at) % 4 == 0)) return number;
  }
  std::erase(number, ',');
  return number;
}

// Semicolons are tried as separators first, then commas, then spaces. A decimal comma thus stays within a cell, or
// leaves a space in one. Either way the cell is refused, and is not misread as two columns.
Cells cellsOf(std::string_view line) {
  const size_t hash = std::min(line.find('#'), line.size());
  if (startsComment(line.substr(hash))) line = line.substr(0, hash);
  if (Cells cells = splitAt(line, ";"); cells.size() > 1) return cells;
  Cells words = splitAt(line, " \t");
  std::erase(words, "");
  const auto hasNoSeparator = [](std::string_view word) {
    return withoutThousandsCommas(word).find(',') == std::string::npos;
  };
  if (words.size() > 1 && std::ranges::all_of(words, hasNoSeparator)) return words;
  Cells cells = splitAt(line, ",");
  // A spreadsheet may have put a whole line into one cell.
  if (cells.size() == 1 && line.find('"') != std::string_view::npos && cells[0].find('"') == std::string_view::npos)
    return cellsOf(cells[0]);
  return cells.size() > 1 ? cells : words;
}

bool holdsNumber(const Cells& cells) {
  return std::ranges::any_of(
      cells, [](std::string_view cell) { return cell.find_first_of("+-.0123456789") == 0 || WordReader::parse(cell); });
}

}  // namespace

PointTable readTextTable(WordReader& reader) {
  PointTable table;
  Cells names;
  while (!reader.atEnd()) {
    Cells cells = cellsOf(reader.restOfLine());
    if (std::ranges::all_of(cells, &std::string_view::empty)) continue;
    if (table.columns.empty() && !holdsNumber(cells)) {
      names = cells;
      continue;
    }
    if (table.columns.empty() && cells.size() == 1) continue;  // some formats start with the count
    if (table.columns.empty()) {
      if (names.empty()) names = cellsOf(reader.comment());
      while (cells.back().empty() && (names.size() < cells.size() || names[cells.size() - 1].empty())) cells.pop_back();
      while (!names.empty() && names.back().empty()) names.pop_back();
      for (size_t i = 0; i < cells.size(); ++i) {
        table.columns.push_back({names.size() == cells.size() ? lowerCase(names[i]) : "", Column::Type::Double, {}});
      }
    }
    while (cells.size() > table.columns.size() && cells.back().empty()) cells.pop_back();
    if (cells.size() != table.columns.size()) {
      reader.fail(fmt::format("it has {} columns, but the first row has {}", cells.size(), table.columns.size()));
    }
    for (size_t i = 0; i < cells.size(); ++i) {
      Column& column = table.columns[i];
      // Beside named coordinates there may be labels.
      const bool mayBeText =
          column.name != "x" && column.name != "y" && column.name != "z" && table.find("x") != nullptr;
      const std::string cell = withoutThousandsCommas(cells[i]);
      column.values.push_back(cell.empty() || mayBeText ? WordReader::parse(cell).value_or(NAN)
                                                        : reader.anyNumber(cell));
    }
  }
  return table;
}

}  // namespace resurface

#include <fmt/core.h>

#include <algorithm>

#include "datasets/clouds/table_formats.h"

namespace resurface {
namespace {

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

// A decimal comma stays within a cell, or leaves a space in one. Either way the cell is refused, and is not misread as
// two columns.
Cells cellsOf(std::string_view line) {
  const size_t hash = std::min(line.find('#'), line.size());
  if (startsComment(line.substr(hash))) line = line.substr(0, hash);
  line.remove_prefix(std::min(line.find_first_not_of("/ "), line.size()));  // a header may start with //
  const auto hasComma = [](std::string_view word) {
    return withoutThousandsCommas(word).find(',') != std::string::npos;
  };
  const auto fits = [&](const Cells& cells, Separator separator) {
    return cells.size() > 1 && separator != Separator::Tab &&
           (separator != Separator::Space || std::ranges::none_of(cells, hasComma));
  };
  const std::optional<Cells> cells = splitRow(line, fits);
  return cells ? *cells : splitRow(line, Separator::Space);
}

bool holdsNumber(const Cells& cells) {
  return std::ranges::any_of(
      cells, [](std::string_view cell) { return cell.find_first_of("+-.0123456789") == 0 || parseNumber(cell); });
}

}  // namespace

PointTable readTextTable(WordReader& reader) {
  PointTable table;
  Cells names;
  while (!reader.atEnd()) {
    Cells cells = cellsOf(reader.restOfLine());
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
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
      column.values.push_back(cell.empty() || mayBeText ? parseNumber(cell).value_or(NAN) : reader.anyNumber(cell));
    }
  }
  return table;
}

}  // namespace resurface

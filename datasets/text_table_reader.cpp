#include <fmt/core.h>

#include <algorithm>

#include "datasets/table_formats.h"

namespace resurface {
namespace {

using Cells = std::vector<std::string_view>;

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kPadding = " \t\"/";  // a header may start with //
  text.remove_prefix(std::min(text.find_first_not_of(kPadding), text.size()));
  return text.substr(0, text.find_last_not_of(kPadding) + 1);
}

Cells splitAt(std::string_view line, std::string_view separators) {
  Cells cells;
  for (size_t begin = 0; begin <= line.size();) {
    const size_t end = std::min(line.find_first_of(separators, begin), line.size());
    cells.push_back(trimmed(line.substr(begin, end - begin)));
    begin = end + 1;
  }
  return cells;
}

// Semicolons go before commas and commas before spaces. So decimal commas stay within a cell, or leave a space in
// one, and either way are refused and not read as more columns.
Cells cellsOf(std::string_view line) {
  const size_t hash = std::min(line.find('#'), line.size());
  line = trimmed(startsComment(line.substr(hash)) ? line.substr(0, hash) : line);
  for (const std::string_view separator : {";", ","}) {
    if (line.find(separator) != std::string_view::npos) return splitAt(line, separator);
  }
  Cells cells = splitAt(line, " \t");
  std::erase(cells, "");
  return cells;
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
      column.values.push_back(cells[i].empty() || mayBeText ? WordReader::parse(cells[i]).value_or(NAN)
                                                            : reader.anyNumber(cells[i]));
    }
  }
  return table;
}

}  // namespace resurface

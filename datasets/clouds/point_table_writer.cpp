#include <fmt/format.h>
#include <fmt/ranges.h>

#include "datasets/clouds/point_table.h"

namespace resurface {
namespace {

struct TypeNames {
  std::string_view ply, pcdSize, pcdType;
};

TypeNames namesOf(Column::Type type) {
  constexpr std::array<TypeNames, 4> kNames{
      {{"uchar", "1", "U"}, {"int", "4", "I"}, {"float", "4", "F"}, {"double", "8", "F"}}};
  return kNames.at(static_cast<size_t>(type));
}

// Calls `use` with the value, converted to the column's type.
template <class Use>
void withValue(const Column& column, size_t row, const Use& use) {
  const double value = column.values[row];
  if (column.type == Column::Type::Byte) return use(static_cast<uint8_t>(clampTo(value, 0.0, 255.0)));
  if (column.type == Column::Type::Integer) return use(static_cast<int32_t>(clampTo(value, INT32_MIN, INT32_MAX)));
  if (column.type == Column::Type::Float) return use(static_cast<float>(value));
  use(value);
}

template <class Describe>
std::string joined(const PointTable& table, std::string_view separator, const Describe& describe) {
  std::vector<std::string> parts;
  for (const Column& column : table.columns) parts.emplace_back(describe(column));
  return fmt::to_string(fmt::join(parts, separator));
}

std::string headerOf(TableFormat format, const PointTable& table, const PointLinks& links) {
  const auto name = [](const Column& column) { return column.name; };
  if (format == TableFormat::BareText) return "";
  if (format == TableFormat::Csv) return joined(table, ",", name) + "\n";
  if (format == TableFormat::Text) return "# " + joined(table, " ", name) + "\n";
  if (format == TableFormat::Pcd) {
    return fmt::format(
        "VERSION 0.7\nFIELDS {0}\nSIZE {1}\nTYPE {2}\nCOUNT {3}\nWIDTH {4}\nHEIGHT 1\nPOINTS {4}\nDATA binary\n",
        joined(table, " ", name), joined(table, " ", [](const Column& column) { return namesOf(column.type).pcdSize; }),
        joined(table, " ", [](const Column& column) { return namesOf(column.type).pcdType; }),
        joined(table, " ", [](const Column&) { return "1"; }), table.rowCount());
  }
  std::string header = fmt::format("ply\nformat {} 1.0\nelement vertex {}\n",
                                   format == TableFormat::Ply ? "binary_little_endian" : "ascii", table.rowCount());
  for (const Column& column : table.columns)
    header += fmt::format("property {} {}\n", namesOf(column.type).ply, column.name);
  if (!links.edges.empty()) {
    header += fmt::format("element edge {}\nproperty int vertex1\nproperty int vertex2\n", links.edges.size());
  }
  if (!links.faces.empty()) {
    header += fmt::format("element face {}\nproperty list uchar int vertex_indices\n", links.faces.size());
  }
  return header + "end_header\n";
}

}  // namespace

TableFormat tableFormatOf(const Path& path) {
  const std::string suffix = lowerCaseSuffix(path);
  if (suffix == ".ply") return TableFormat::Ply;
  if (suffix == ".pcd") return TableFormat::Pcd;
  return suffix == ".csv" ? TableFormat::Csv : TableFormat::Text;
}

void writePointTable(const Path& path, const PointTable& table, const PointLinks& links) {
  writePointTable(path, tableFormatOf(path), table, links);
}

void writePointTable(const Path& path, TableFormat format, const PointTable& table, const PointLinks& links) {
  const bool isText = format != TableFormat::Ply && format != TableFormat::Pcd;
  const char separator = format == TableFormat::Csv ? ',' : ' ';
  OutputFile file(path);
  file.write(headerOf(format, table, links));
  std::string line;
  for (size_t row = 0; row < table.rowCount(); ++row) {
    line.clear();
    for (const Column& column : table.columns) {
      withValue(column, row, [&](auto value) {
        if (isText) {
          fmt::format_to(std::back_inserter(line), "{}{}", value, &column == &table.columns.back() ? '\n' : separator);
        } else {
          line += bytesOf(std::span(&value, 1));
        }
      });
    }
    file.write(line);
  }
  if (format == TableFormat::Ply) {
    file.write(bytesOf(std::span(links.edges)));
    for (const Face& face : links.faces) {
      file.write("\3");
      file.write(bytesOf(std::span(&face, 1)));
    }
  }
  if (format == TableFormat::AsciiPly) {
    for (const auto& edge : links.edges) file.write(fmt::format("{}\n", fmt::join(edge, " ")));
    for (const Face& face : links.faces) file.write(fmt::format("3 {}\n", fmt::join(face, " ")));
  }
  file.commit();
}

}  // namespace resurface

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "datasets/clouds/table_formats.h"

namespace resurface {
namespace {

struct Property {
  std::string name;
  ScalarType type;
  std::optional<ScalarType> listCount;
};

struct Element {
  std::string_view name;
  int64_t count;
  std::vector<Property> properties;
};

ScalarType typeNamed(const WordReader& reader, std::string_view name) {
  static const std::map<std::string_view, ScalarType> kTypes{
      {"char", {'I', 1}},  {"int8", {'I', 1}},    {"uchar", {'U', 1}},  {"uint8", {'U', 1}},
      {"short", {'I', 2}}, {"int16", {'I', 2}},   {"ushort", {'U', 2}}, {"uint16", {'U', 2}},
      {"int", {'I', 4}},   {"int32", {'I', 4}},   {"uint", {'U', 4}},   {"uint32", {'U', 4}},
      {"float", {'F', 4}}, {"float32", {'F', 4}}, {"double", {'F', 8}}, {"float64", {'F', 8}}};
  const auto found = kTypes.find(name);
  if (found == kTypes.end()) reader.fail(fmt::format("\"{}\" is not a type of PLY", printable(name.substr(0, 40))));
  return found->second;
}

Property readProperty(WordReader& reader) {
  Property property{};
  std::string_view type = reader.word();
  if (type == "list") {
    property.listCount = typeNamed(reader, reader.word());
    type = reader.word();
  }
  property.type = typeNamed(reader, type);
  property.name = lowerCase(reader.restOfLine());
  return property;
}

// List properties get no column. If `faces` is given, it gets each row's vertex indices, as a fan of triangles.
PointTable readElement(const Element& element, ValueReader& values, std::vector<Face>* faces) {
  values.expectRoomFor(element.count, element.properties.size());
  PointTable table;
  for (const Property& property : element.properties) {
    if (!property.listCount) table.columns.push_back({property.name, property.type.columnType(), {}});
  }
  for (int64_t row = 0; row < element.count; ++row) {
    auto column = table.columns.begin();
    for (const Property& property : element.properties) {
      if (!property.listCount) {
        column++->values.push_back(values.next(property.type));
        continue;
      }
      const auto length = static_cast<int64_t>(clampTo(values.next(*property.listCount), 0.0, 1e15));
      Face fan{};
      for (int64_t i = 0; i < length; ++i) {
        const auto index = static_cast<uint32_t>(clampTo(values.next(property.type), 0.0, 4e9));
        fan = {i == 0 ? index : fan[0], fan[2], index};
        if (faces != nullptr && i >= 2 && property.name.starts_with("vertex_ind")) faces->push_back(fan);
      }
    }
  }
  return table;
}

}  // namespace

PointTable readPlyVertices(WordReader& reader, std::vector<Face>* faces) {
  std::string_view format;
  std::vector<Element> elements;
  for (std::string_view keyword; keyword != "end_header"; reader.restOfLine()) {
    keyword = reader.word();
    if (keyword == "format") format = reader.word();
    if (keyword == "element") elements.push_back({reader.word(), reader.whole(), {}});
    if (keyword == "property" && !elements.empty()) elements.back().properties.push_back(readProperty(reader));
  }
  const bool bigEndian = format == "binary_big_endian";
  if (format != "ascii" && format != "binary_little_endian" && !bigEndian)
    reader.fail("the header names no known format");
  ValueReader values =
      format == "ascii" ? ValueReader(reader) : ValueReader(reader, reader.bytesAfterLine(), bigEndian);
  PointTable vertices;
  for (const Element& element : elements) {
    PointTable table = readElement(element, values, element.name == "face" ? faces : nullptr);
    if (element.name != "vertex") continue;
    vertices = std::move(table);
    if (faces == nullptr) break;
  }
  return vertices;
}

std::pair<PointTable, std::vector<Face>> readPlyMesh(const Path& path) {
  WordReader reader(path, "a PLY mesh");
  std::vector<Face> faces;
  PointTable vertices = readPlyVertices(reader, &faces);
  if (std::ranges::any_of(faces, [&](const Face& face) { return std::ranges::max(face) >= vertices.rowCount(); }))
    reader.fail("a face names a vertex that the file lacks");
  return {std::move(vertices), std::move(faces)};
}

}  // namespace resurface

#include <fmt/core.h>

#include "datasets/clouds/table_formats.h"

extern "C" {
#include <liblzf/lzf.h>
}

namespace resurface {
namespace {

struct Field {
  std::string name;
  ScalarType type{};
  int64_t count = 1;
};

struct PcdHeader {
  std::vector<Field> fields;
  int64_t points = 1;
  std::string_view encoding;
};

PcdHeader readHeader(WordReader& reader) {
  PcdHeader header;
  std::optional<int64_t> points;
  for (std::string_view keyword; keyword != "DATA"; reader.restOfLine()) {
    keyword = reader.word();
    while (keyword == "FIELDS" && !reader.atLineEnd()) header.fields.push_back({lowerCase(reader.word())});
    for (Field& field : header.fields) {
      if (keyword == "SIZE") field.type.bytes = static_cast<int>(clampTo<int64_t>(reader.whole(), 0, 9));
      if (keyword == "TYPE") field.type.kind = reader.word()[0];
      if (keyword == "COUNT") field.count = reader.whole();
    }
    if (keyword == "WIDTH" || keyword == "HEIGHT") header.points = clampTo(reader.number() * header.points, -1.0, 1e15);
    if (keyword == "POINTS") points = reader.whole();
    if (keyword == "DATA") header.encoding = reader.word();
  }
  header.points = points.value_or(header.points);
  for (const Field& field : header.fields) {
    if (field.type.isValid() && field.count >= 1 && field.count <= INT32_MAX) continue;
    reader.fail(fmt::format("the field \"{}\" has no valid SIZE, TYPE and COUNT", printable(field.name)));
  }
  return header;
}

std::string decompress(WordReader& reader) {
  constexpr double kBestRatio = 90;  // LZF's longest match is 264 bytes, and takes 3
  const std::string_view bytes = reader.bytesAfterLine();
  ValueReader sizes(reader, bytes, false);
  const double packed = sizes.next({'U', 4});
  const double unpacked = sizes.next({'U', 4});
  if (packed + 8 > static_cast<double>(bytes.size()) || unpacked > kBestRatio * packed) {
    reader.failAsCutOff("its compressed data ends too early");
  }
  std::string plain(static_cast<size_t>(unpacked), 0);
  if (!plain.empty() &&
      lzf_decompress(bytes.data() + 8, static_cast<unsigned>(packed), plain.data(), plain.size()) != plain.size()) {
    reader.failAsCutOff("its compressed data does not unpack");
  }
  return plain;
}

}  // namespace

PointTable readPcd(WordReader& reader) {
  const PcdHeader header = readHeader(reader);
  const bool isCompressed = header.encoding == "binary_compressed";
  if (header.encoding != "ascii" && header.encoding != "binary" && !isCompressed)
    reader.fail("DATA names no known format");
  const std::string plain = isCompressed ? decompress(reader) : "";
  ValueReader values = header.encoding == "ascii"
                           ? ValueReader(reader)
                           : ValueReader(reader, isCompressed ? plain : reader.bytesAfterLine(), false);
  values.expectRoomFor(header.points, header.fields.size());
  PointTable table;
  for (const Field& field : header.fields) table.columns.push_back({field.name, field.type.columnType(), {}});
  // Of a field with several values, only the first is kept.
  const auto read = [&](size_t column) {
    const Field& field = header.fields[column];
    table.columns[column].values.push_back(values.next(field.type));
    for (int64_t i = 1; i < field.count; ++i) values.next(field.type);
  };
  // Compressed data runs field by field.
  const size_t rows = header.points;
  for (size_t i = 0; i < rows * header.fields.size(); ++i) read(isCompressed ? i / rows : i % header.fields.size());
  return table;
}

}  // namespace resurface

#include <fmt/core.h>

#include <algorithm>

#include "datasets/clouds/table_formats.h"

namespace resurface {

const Column* PointTable::find(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

PointTable readPointTable(const Path& path) {
  WordReader reader(path, "a point on each line, or else a whole PLY or PCD file");
  if (reader.startsWith("ply")) return readPlyVertices(reader);
  if (reader.startsWith("VERSION") || reader.startsWith("FIELDS")) return readPcd(reader);
  return readTextTable(reader);
}

bool ScalarType::isValid() const {
  return bytes == 4 || bytes == 8 ? kind == 'F' || kind == 'I' || kind == 'U'
                                  : (bytes == 1 || bytes == 2) && (kind == 'I' || kind == 'U');
}

Column::Type ScalarType::columnType() const {
  if (kind == 'F' && bytes == 4) return Column::Type::Float;
  return kind == 'U' && bytes == 1 ? Column::Type::Byte : Column::Type::Double;
}

void ValueReader::expectRoomFor(int64_t rows, size_t valuesPerRow) const {
  if (rows >= 0 && static_cast<size_t>(rows) <= size_ / std::max<size_t>(valuesPerRow, 1)) return;
  reader_.failAsCutOff(fmt::format("the header counts {} rows, which the file cannot hold", rows));
}

double ValueReader::next(ScalarType type) {
  if (!bytes_) {
    const double value = reader_.anyNumber(reader_.word());
    // Floats are rounded, so that the ASCII and binary forms of a file give the same values.
    return type.columnType() == Column::Type::Float ? static_cast<float>(value) : value;
  }
  if (std::ssize(*bytes_) < type.bytes) reader_.failAsCutOff("its binary data ends too early");
  uint64_t bits = 0;
  for (int i = 0; i < type.bytes; ++i) {
    bits = bits << 8U | static_cast<uint8_t>((*bytes_)[bigEndian_ ? i : type.bytes - 1 - i]);
  }
  bytes_->remove_prefix(type.bytes);
  if (type.kind == 'F') return type.bytes == 4 ? bitCast<float>(static_cast<uint32_t>(bits)) : bitCast<double>(bits);
  const int unused = 64 - 8 * type.bytes;
  return type.kind == 'U' ? static_cast<double>(bits)
                          : static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
}

}  // namespace resurface

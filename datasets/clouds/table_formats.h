// The readers behind readPointTable, and the typed rows that PLY and PCD share.
#pragma once

#include "datasets/clouds/point_table.h"
#include "datasets/io/word_reader.h"

namespace resurface {

// Each starts at the first word of the file.
PointTable readPlyVertices(WordReader& reader, std::vector<Face>* faces = nullptr);
PointTable readPcd(WordReader& reader);
PointTable readTextTable(WordReader& reader);

struct ScalarType {
  char kind;  // 'I' signed, 'U' unsigned or 'F' floating
  int bytes;

  [[nodiscard]] bool isValid() const;
  [[nodiscard]] Column::Type columnType() const;
};

// The numbers after a header: words, or bytes in either order.
class ValueReader {
 public:
  explicit ValueReader(WordReader& reader) : reader_(reader), size_(reader.bytesAfterLine().size()) {}
  ValueReader(WordReader& reader, std::string_view bytes, bool bigEndian)
      : reader_(reader), size_(bytes.size()), bytes_(bytes), bigEndian_(bigEndian) {}

  // Fails, before anything is allocated for them, unless the file could hold so many values.
  void expectRoomFor(int64_t rows, size_t valuesPerRow) const;
  double next(ScalarType type);

 private:
  WordReader& reader_;
  size_t size_;
  std::optional<std::string_view> bytes_;
  bool bigEndian_ = false;
};

}  // namespace resurface

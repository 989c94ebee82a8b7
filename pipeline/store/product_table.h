// points.ply and mesh.ply, read back as tables. The first three columns are x, y and z, and the last three the colour.
#pragma once

#include "datasets/clouds/point_table.h"
#include "gpu/base/error.h"

namespace resurface {

inline void requireProductColumns(const PointTable& table, const Path& source, size_t minColumns = 6) {
  const size_t count = table.columns.size();
  if (count >= minColumns && table.columns[0].name == "x" && table.columns[count - 3].name == "red") return;
  throw Error(Error::Kind::BadInput,
              source.string() + " was changed by another program. Run resurface again, which writes it anew.");
}

inline Vec3d tripleAt(const PointTable& table, size_t firstColumn, size_t row) {
  return {table.columns[firstColumn].values[row], table.columns[firstColumn + 1].values[row],
          table.columns[firstColumn + 2].values[row]};
}

inline Rgb colourAt(const PointTable& table, size_t row) {
  return bitCast<Rgb>(tripleAt(table, table.columns.size() - 3, row).as<uint8_t>());
}

}  // namespace resurface

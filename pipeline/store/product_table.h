// points.ply and mesh.ply, read back as tables. They start with x, y and z, and then any normal, and the colour.
#pragma once

#include <algorithm>

#include "datasets/clouds/point_table.h"
#include "gpu/base/error.h"

namespace resurface {

inline size_t redColumnOf(const PointTable& table) {
  return std::ranges::find(table.columns, "red", &Column::name) - table.columns.begin();
}

inline void requireProductColumns(const PointTable& table, const Path& source, size_t minColumns = 6) {
  const size_t count = redColumnOf(table) + 3;
  if (count >= minColumns && count <= table.columns.size() && table.columns[0].name == "x") return;
  throw Error(Error::Kind::BadInput,
              source.string() + " was changed by another program. Run resurface again, which writes it anew.");
}

inline Vec3d tripleAt(const PointTable& table, size_t firstColumn, size_t row) {
  return {table.columns[firstColumn].values[row], table.columns[firstColumn + 1].values[row],
          table.columns[firstColumn + 2].values[row]};
}

inline Rgb colourAt(const PointTable& table, size_t row) {
  return bitCast<Rgb>(tripleAt(table, redColumnOf(table), row).as<uint8_t>());
}

}  // namespace resurface

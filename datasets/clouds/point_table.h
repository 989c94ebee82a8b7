// Points with named properties, as PLY, PCD or a text table holds them.
#pragma once

#include "datasets/io/files.h"
#include "geometry/model/mesh.h"

namespace resurface {

struct Column {
  enum class Type { Byte, Integer, Float, Double };

  std::string name;  // in lower case; empty in a text table without a header
  Type type = Type::Double;
  std::vector<double> values;
};

struct PointTable {
  std::vector<Column> columns;

  [[nodiscard]] size_t rowCount() const { return columns.empty() ? 0 : columns[0].values.size(); }
  // Null if there is none.
  [[nodiscard]] const Column* find(std::string_view name) const;
};

// The format is recognised by the contents. NaNs and empty cells are read as NaN. Of a PLY, only the vertices are read.
PointTable readPointTable(const Path& path);

// The vertices and faces of a PLY file. Polygons are split into triangles.
std::pair<PointTable, std::vector<Face>> readPlyMesh(const Path& path);

// Edges and faces between the points. Only PLY can hold them.
struct PointLinks {
  std::vector<std::array<uint32_t, 2>> edges;
  std::vector<Face> faces;
};

enum class TableFormat { Ply, AsciiPly, Pcd, Csv, Text, BareText };

// By the suffix; any but .ply, .pcd and .csv means text with spaces.
TableFormat tableFormatOf(const Path& path);

void writePointTable(const Path& path, const PointTable& table, const PointLinks& links = {});
void writePointTable(const Path& path, TableFormat format, const PointTable& table, const PointLinks& links = {});

}  // namespace resurface

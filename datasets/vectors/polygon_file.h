// Polygons from GeoJSON, GeoPackage, Shapefile, KML or DXF.
#pragma once

#include <vector>

#include "datasets/io/files.h"
#include "gpu/base/linear.h"

namespace resurface {

struct NamedPolygon {
  std::string name;
  std::vector<std::vector<Vec2d>> rings;  // of all its parts and holes
};

// One for each feature that has an area or is a closed line, carried into `target`, a code or WKT. `source` overrules
// the file's own system. Without a target, or with no system to start from, they stay as they are. Throws if there is
// none.
std::vector<NamedPolygon> readPolygons(const Path& path, const std::string& source, const std::string& target);

}  // namespace resurface

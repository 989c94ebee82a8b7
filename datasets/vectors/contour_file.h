// Traces the contours of a grid of heights, and writes them as GeoPackage, GeoJSON or DXF.
#pragma once

#include "datasets/io/files.h"
#include "gpu/base/linear.h"
#include "gpu/memory/image.h"

namespace resurface {

struct ContourLayout {
  Vec2d corner;  // the outer corner of the top-left cell
  Vec2d cell;    // its sides; y falls from row to row
  double interval;
  std::string system{};   // a code or WKT; empty for none
  std::string remarks{};  // for the layer's description
};

// `format` is gpkg, geojson or dxf. Each line has its height as z, and where the format holds fields, as `elevation`.
// Every fifth level is an index contour. NaN is a gap. Returns the number of lines.
size_t writeContours(const Path& path, std::string_view format, const ContourLayout& layout,
                     const Image<float>& heights);

}  // namespace resurface

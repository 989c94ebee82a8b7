// Writes a floor plan as DXF or SVG. GDAL is not used: it writes no SVG, and before 3.11 its DXF claims to be in
// inches.
#pragma once

#include <optional>

#include "datasets/io/files.h"
#include "datasets/meshes/length_unit.h"
#include "gpu/base/linear.h"

namespace resurface {

struct Plan {
  std::vector<std::vector<Vec2d>> lines;  // at least one; a closed one ends with its first point
  std::optional<LengthUnit> unit;         // none if it is not known
};

// At full size, as polylines on the layer SECTION.
void writePlanAsDxf(const Path& path, const Plan& plan);

// At the largest round scale that fits an A3 sheet, with a scale bar. The coordinates are the plan's own. Returns how
// many times the drawing is reduced, taking an unknown unit for the metre.
double writePlanAsSvg(const Path& path, const Plan& plan);

}  // namespace resurface

// Cut and fill: the volumes by which a surface lies above and below a base, within a polygon.
#pragma once

#include <optional>

#include "densify/raster/surface_model.h"

namespace resurface {

// A place is inside if an odd number of them surround it, so one may be a hole in another.
using Rings = std::vector<std::vector<Vec2d>>;

// In the map's unit.
struct Earthwork {
  double area = 0;
  double cut = 0;
  double fill = 0;
  double uncovered = 0;  // the share of the area that has no surface
};

// The base is level at the given height, or else a membrane that spans the polygon from the surface along its edges.
Earthwork earthworkOf(const SurfaceModel& surface, const Rings& rings, std::optional<double> baseHeight);

}  // namespace resurface

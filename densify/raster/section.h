// A level cut through a mesh, as for a floor plan.
#pragma once

#include <optional>
#include <span>

#include "geometry/model/mesh.h"

namespace resurface {

// `vertices` are a mesh's, with z up.

// Returns the height of the lowest large level surface that faces up, or nothing if there is none. Heights within
// `thickness` count as one surface.
std::optional<double> floorHeightOf(std::span<const Vec3d> vertices, std::span<const Face> faces, double thickness);

// A closed one ends with its first point.
using Polyline = std::vector<Vec2d>;

// Returns the lines in which the mesh crosses `height`, simplified to within `tolerance`.
std::vector<Polyline> sectionOf(std::span<const Vec3d> vertices, std::span<const Face> faces, double height,
                                double tolerance);

}  // namespace resurface

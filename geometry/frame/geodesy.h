// Positions on the WGS 84 ellipsoid. The sines are our own, so that results are the same on every machine.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "gpu/base/linear.h"

namespace resurface {

struct GeoPosition {
  double latitude;  // degrees
  double longitude;
  double altitude;  // metres
};

// Metres east, north and up.
Vec3d toLocal(const GeoPosition& origin, const GeoPosition& position);

// The median of each coordinate, which stray fixes do not move. Nothing without fixes.
std::optional<GeoPosition> middleOf(std::span<const std::optional<GeoPosition>> fixes);

// Each fix in the frame of middleOf(fixes).
std::vector<std::optional<Vec3d>> localPositions(std::span<const std::optional<GeoPosition>> fixes);
// The same about a given origin.
std::vector<std::optional<Vec3d>> localPositions(std::span<const std::optional<GeoPosition>> fixes,
                                                 const GeoPosition& origin);

}  // namespace resurface

// Writes point clouds as LAS 1.4, point format 7.
#pragma once

#include "datasets/io/files.h"
#include "geometry/frame/geodesy.h"
#include "gpu/memory/image.h"

namespace resurface {

// With `origin`, positions are metres east, north and up from there, and are written in its UTM zone.
// Returns that system's EPSG code, or 0.
int writeLas(const Path& path, std::vector<Vec3d> positions, std::span<const Rgb> colours,
             const std::optional<GeoPosition>& origin);

}  // namespace resurface

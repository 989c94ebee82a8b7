// Tells the bare ground from what stands on it, by the simple morphological filter (SMRF) of Pingel, Clarke and McBride
// (2013). It is a progressive morphological filter that judges each opening against the one before, so it keeps hills.
#pragma once

#include <span>

#include "densify/raster/raster_grid.h"

namespace resurface {

// Lengths are in the map's unit.
struct GroundOptions {
  double widestObject;  // across its shorter side
  double tolerance;     // for noise in the heights
  double slope = 0.15;  // an object is higher than this times half its width
  // Whatever is narrower than this and higher than the tolerance is an object too, however gently it rises.
  double shrubWidth = 0;
};

// A digital terrain model (DTM).
class Terrain {
 public:
  Terrain(const HeightGrid& surface, const GroundOptions& options);

  [[nodiscard]] bool isGround(const Vec3d& point) const;

  // As only a wrong match is.
  [[nodiscard]] bool isFarBelow(const Vec3d& point) const;

  // Lowers the pixels of a DSM that are not ground to the ground that is interpolated beneath them.
  void strip(const RasterGrid& grid, Image<float>& heights) const;

 private:
  HeightGrid ground_;
  Image<float> isBare_;  // 1 or 0
  Image<float> tolerances_;
};

// The mean height, in each cell, of the points that lie within `tolerance` of its lowest.
HeightGrid lowestSurfaceOf(std::span<const Vec3d> points, const RasterGrid& grid, double tolerance);

}  // namespace resurface

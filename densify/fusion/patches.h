// Points as PMVS gives them (Furukawa and Ponce 2010): thinned, and with the photos that see them.
#pragma once

#include "densify/depth/depth_map.h"
#include "geometry/model/patch.h"

namespace resurface {

struct PatchRules {
  std::vector<bool> isTarget;      // per photo; a target must see the point
  std::vector<uint32_t> bounding;  // photos whose frames the point must lie in
  int cell = 1;                    // one point is kept for each square of so many pixels in its reference
  size_t minPhotos = 2;
  double minAngle = 0;  // radians, between some two lines of sight
};

// The views and their sights are on the host.
std::vector<Patch> patchesOf(std::span<const Point> points, std::span<const DepthView> views,
                             std::span<const SightMap> sights, const PatchRules& rules);

}  // namespace resurface

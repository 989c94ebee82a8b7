// Outlines hold the thin, dark or glossy parts of an object that stereo misses.
#pragma once

#include "densify/depth/depth_map.h"
#include "densify/depth/view_choice.h"
#include "geometry/model/box.h"
#include "geometry/model/point_cloud.h"

namespace resurface {

// Points on the visual hull of `all` the views, along those rays of one that have no agreed depth and where the hull
// is thin.
PointCloud pointsOnHull(const ViewPlan& plan, const SightMap& sight, const Image<Rgba>& colour, const HeldSights& all,
                        const Region& region);

}  // namespace resurface

// Consistent orientation of normals (Hoppe et al., "Surface Reconstruction from Unorganized Points", 1992).
#pragma once

#include "geometry/model/point_cloud.h"

namespace resurface {

// Votes leave a normal's sign open. This flips neighbours to agree, the surest pairs first, and sets each point's area
// from the spacing around it. A connected component then faces as most of its `hints` do, or without any, away from its
// centroid.
void orientSurface(Device device, std::span<Point> points, std::span<const Vec3f> hints = {});

}  // namespace resurface

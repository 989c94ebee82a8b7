#pragma once

#include "geometry/model/point_cloud.h"

namespace resurface {

// Votes leave a normal's sign open. This turns neighbours to agree, the surest pairs first (Hoppe et al., "Surface
// Reconstruction from Unorganized Points", 1992), and sets each point's area from the spacing around it.
// A connected piece then faces as most of its `hints` do, or without any, away from its centre.
void orientSurface(Device device, std::span<Point> points, std::span<const Vec3f> hints = {});

}  // namespace resurface

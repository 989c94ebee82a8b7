// One step of point-to-plane ICP (Chen and Medioni 1992), with a scale as the seventh unknown.
#pragma once

#include "geometry/frame/world_frame.h"
#include "geometry/registration/oriented_point.h"

namespace resurface {

// Returns the small similarity that brings the sources nearer to their targets' planes, under a Cauchy loss. Pairs
// farther apart than `reach` are left out, and the sources' normals are not used.
Similarity pointToPlaneStep(std::span<const PointMatch> pairs, double reach, bool withScale);

}  // namespace resurface

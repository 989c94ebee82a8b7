// The three directions, at right angles, that most edges of a room or a building follow: its Manhattan frame (Coughlan
// and Yuille 1999). An edge in a photo needs no depth for that, so bare walls serve as well as any.
#pragma once

#include <optional>
#include <span>

#include "gpu/base/linear.h"

namespace resurface {

// A straight edge in a photo, as the unit directions in the world in which the camera sees its ends.
struct SeenEdge {
  Vec3d from, to;
};

// Returns the axes as the rows of the least rotation that leads to them. Their z lies within `maxTilt` radians of the
// world's. Nothing unless far more edges follow them than would by chance, and those fix all three angles.
std::optional<Mat3d> findManhattanFrame(std::span<const SeenEdge> edges, double maxTilt);

}  // namespace resurface

// Straight edges of a photo, found by growing regions of like gradient direction, as LSD does (von Gioi et al. 2010).
#pragma once

#include <array>
#include <vector>

#include "gpu/base/linear.h"
#include "gpu/memory/image.h"

namespace resurface {

// Its two ends, in pixels.
using LineSegment = std::array<Vec2d, 2>;

// Of an image on the host.
std::vector<LineSegment> findLineSegments(const Image<uint8_t>& grey, double minLength);

}  // namespace resurface

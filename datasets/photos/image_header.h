// An image's size from its header, so that a huge one is refused before it takes any memory. OpenCV has no call for it.
#pragma once

#include <optional>
#include <string_view>

#include "gpu/base/linear.h"

namespace resurface {

// For PNG, TIFF, WebP, BMP and the Netpbm formats. Nothing for other bytes, or for a header that is cut off.
std::optional<Vec2<int>> sizeInHeader(std::string_view bytes);

}  // namespace resurface

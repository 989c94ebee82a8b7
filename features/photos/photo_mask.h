#pragma once

#include <span>

#include "gpu/memory/image.h"

namespace resurface {

// Of a photo's size, and 0 where the photo is not to be used. One without pixels keeps the whole photo.
using PhotoMask = Image<uint8_t>;

RS_SHARED bool isKept(const ImageView<const uint8_t>& mask, float x, float y) {
  return mask.width == 0 || mask.clamped(roundToInt(x), roundToInt(y)) != 0;
}

}  // namespace resurface

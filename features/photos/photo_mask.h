// Masks, which say what parts of a photo to use.
#pragma once

#include <span>

#include "gpu/memory/image.h"

namespace resurface {

// A mask has its photo's size, and is 0 where the photo is not to be used. An empty mask keeps the whole photo.
using PhotoMask = Image<uint8_t>;

RS_SHARED bool isKept(const ImageView<const uint8_t>& mask, float x, float y) {
  return mask.width == 0 || mask.clamped(roundToInt(x), roundToInt(y)) != 0;
}

}  // namespace resurface

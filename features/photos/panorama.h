// Recognises an equirectangular photo that has lost its tags, as a video's frame has.
#pragma once

#include "gpu/memory/image.h"

namespace resurface {

// Whether the photo, on the host, is twice as wide as high, and its right edge goes on in its left one.
bool wrapsRound(const Image<Rgb>& photo);

}  // namespace resurface

// A multispectral or thermal camera saves grey images with each colour photo, which would paint grey patches onto the
// model. A grey image that is a view of its own is a photo like any other.
#pragma once

#include "pipeline/input/decoded_photos.h"

namespace resurface {

// Marks as unusable each single band that repeats a colour photo's view. `photos` need no pixels.
void markRepeatedBands(const DecodedPhotos& decoded, std::span<LoadedPhoto> photos);

}  // namespace resurface

// Finds where a photo shows a plain backdrop. Stereo cannot measure such pixels, and gives them the depth of the edges
// around them, so an object's points cover its gaps.
#pragma once

#include "features/photos/pixel_regions.h"
#include "gpu/memory/image.h"

namespace resurface {

// `cover` is where the object's points project, and `core` the inner part of that. Returns the plain regions that have
// the colours of what lies around the cover, and that the cover does not hold whole.
PixelSet findPlainBackdrop(const Image<Rgb>& photo, const PixelSet& cover, const PixelSet& core);

}  // namespace resurface

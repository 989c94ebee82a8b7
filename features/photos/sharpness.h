// A no-reference measure of blur, for choosing among photos or frames.
#pragma once

#include "gpu/memory/image.h"

namespace resurface {

// Returns how much of the contrast across four steps lies within one, in the direction where that is least: about 0 for
// a blurred photo, and 0.5 or more for a sharp one. A step is a pixel, or more in photos above 2400. A blank photo
// gives NaN.
double sharpnessOf(const Image<Rgb>& photo);

}  // namespace resurface

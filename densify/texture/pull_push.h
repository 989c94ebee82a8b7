// Fills the gaps of an atlas by pull-push (Gortler, Grzeszczuk, Szeliski and Cohen 1996).
#pragma once

#include "gpu/memory/image.h"

namespace resurface {

// Pixels whose alpha is 0 get a smooth blend of those nearby, which suits mipmaps and costs a JPEG few bytes.
Image<Rgb> withGapsFilled(const Image<Rgba>& image);

}  // namespace resurface

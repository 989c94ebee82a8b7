#pragma once

#include "gpu/memory/image.h"

namespace resurface {

// A binomial filter of about 1.4 cells. Gaps, which are NaN, stay, and a plane stays a plane up to their edges.
Image<float> smoothed(const Image<float>& heights);

}  // namespace resurface

// Fills the gaps of a grid of heights, which are NaN.
#pragma once

#include "gpu/memory/image.h"

namespace resurface {

// Harmonic interpolation: a membrane spans each gap, so a plane stays a plane. If all is a gap, all stays so.
Image<float> inpainted(const Image<float>& heights);

// The same, but only for gaps that are enclosed, or open to the outside by at most so many cells.
Image<float> withHolesClosed(const Image<float>& heights, int widestMouth);

}  // namespace resurface

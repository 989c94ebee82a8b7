// The integral image, or summed-area table, which gives the sum over any box from four reads.
#pragma once

#include "gpu/memory/image.h"

namespace resurface {

// Entry (x, y) is the sum of the pixels left of x and above y, so it is one wider and taller than `grey`.
// Sums wrap at 32 bits, which leaves every box sum below 2^32 exact.
Image<uint32_t> integralImage(const Image<uint8_t>& grey);

namespace kernels {

void integrateOnCuda(ImageView<const uint8_t> grey, ImageView<uint32_t> sums);

}  // namespace kernels
}  // namespace resurface

// Full 2-D convolution on the GPU, by where the image and the weights are read from. The product's own blur is
// separable; these are here to be compared with it.
#pragma once

#include <functional>

#include "gpu/memory/image.h"

namespace resurface::bench {

enum class BlurVariant { Global, Shared, Texture, Constant };

// Gives the work to time. The radius is at most 20; for Texture, the width must be a multiple of 8.
std::function<void()> prepareBlurVariant(BlurVariant variant, const Image<float>& input, Image<float>& output,
                                         double sigma);

}  // namespace resurface::bench

// Gaussian convolution with clamped borders: along rows, then along columns.
#pragma once

#include <vector>

#include "gpu/memory/image.h"

namespace resurface {

inline constexpr double kLargestSigma = 1000;  // pixels; bounds the kernel's length

// Returns the kernel from its centre outwards, to ceil(3 sigma). Both sides together sum to 1.
std::vector<float> gaussianWeights(double sigma);

Image<float> blur(const Image<float>& image, double sigma);

// Blurs into the caller's memory, which must not overlap the input.
void blur(Device device, ImageView<const float> input, ImageView<float> output, double sigma);

}  // namespace resurface

// The structure tensor, and the Harris corner detector (Harris and Stephens 1988). Intensities run from 0 to 1.
#pragma once

#include <span>
#include <vector>

#include "gpu/base/linear.h"
#include "gpu/memory/image.h"

namespace resurface {

struct StructureTensor {
  Image<float> xx, xy, yy;
};

// Blurs, takes gradients with Scharr's 3, 10, 3 stencil, sums their products over the channels, and blurs those.
StructureTensor structureTensor(std::span<const Image<float>> channels, double sigma);

struct HarrisOptions {
  double sigma = 0.25;  // of both blurs; a larger one finds fewer, coarser corners
  double kappa = 0.2;   // a higher one rejects more edges; from 0.25 on, nothing is a corner
  double threshold = 1e-7;
};

// Returns det - kappa trace^2 of the structure tensor. Pixels above the threshold are corners.
Image<float> harrisResponse(std::span<const Image<float>> channels, const HarrisOptions& options);

struct Peak {
  Vec2<int> pixel;
  float value;
};

// Non-maximum suppression: returns the pixels above `threshold` that exceed their eight neighbours, row by row. Of
// equal neighbours, the first counts.
std::vector<Peak> peaksOf(const Image<float>& image, float threshold);

}  // namespace resurface

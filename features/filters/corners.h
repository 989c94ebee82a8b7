// The structure tensor, and Harris's corners from it. Intensities run from 0 to 1.
#pragma once

#include <span>
#include <vector>

#include "gpu/base/linear.h"
#include "gpu/memory/image.h"

namespace resurface {

struct StructureTensor {
  Image<float> xx, xy, yy;
};

// Blurs, takes derivatives with the 3, 10, 3 stencil, sums their products over the channels, and blurs those.
StructureTensor structureTensor(std::span<const Image<float>> channels, double sigma);

struct HarrisOptions {
  double sigma = 0.25;
  double kappa = 0.2;
  double threshold = 1e-7;
};

// det - kappa trace^2 of the structure tensor. Pixels above the threshold are corners.
Image<float> harrisResponse(std::span<const Image<float>> channels, const HarrisOptions& options);

struct Peak {
  Vec2<int> pixel;
  float value;
};

// The pixels above `threshold` that exceed their eight neighbours, row by row. Of equal ones the first counts.
std::vector<Peak> peaksOf(const Image<float>& image, float threshold);

}  // namespace resurface

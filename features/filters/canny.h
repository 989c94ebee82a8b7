// Canny's edges: smoothing, Sobel's gradient, suppression across the edge, and hysteresis. Borders are clamped.
#pragma once

#include <optional>

#include "gpu/memory/image.h"

namespace resurface {

struct CannyOptions {
  // On the Euclidean length of Sobel's gradient, which is 4 d at a sharp step of d grey levels.
  double low = 40;
  double high = 100;
  // None: the usual 5x5 table over 159, about sigma 1.4. 0: no smoothing.
  std::optional<double> sigma{};
};

// 255 on edges, else 0.
Image<uint8_t> cannyEdges(const Image<uint8_t>& grey, const CannyOptions& options);

}  // namespace resurface

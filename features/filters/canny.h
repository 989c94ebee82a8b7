// The Canny edge detector (Canny 1986): smoothing, the Sobel gradient, non-maximum suppression, and hysteresis. Borders
// are clamped.
#pragma once

#include <optional>

#include "gpu/memory/image.h"

namespace resurface {

struct CannyOptions {
  // The hysteresis thresholds apply to the Sobel gradient's magnitude, which is 4 d at a sharp step of d grey levels.
  double low = 40;
  double high = 100;
  // Without a sigma, the usual 5x5 kernel over 159 smooths by about 1.4. A sigma of 0 smooths nothing.
  std::optional<double> sigma{};
};

// Returns 255 on edges, and 0 elsewhere.
Image<uint8_t> cannyEdges(const Image<uint8_t>& grey, const CannyOptions& options);

}  // namespace resurface

// SIFT (Lowe 2004): extrema of differences of Gaussians, described by histograms of gradients.
#pragma once

#include "features/keypoints/features.h"
#include "gpu/memory/image.h"

namespace resurface {

// Returns the `maximum` strongest blobs, with one orientation and 128 values each. Runs on the device that holds
// `grey`.
Features detectSift(const Image<uint8_t>& grey, int maximum);

}  // namespace resurface

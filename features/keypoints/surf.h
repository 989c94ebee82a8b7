// SURF (Bay, Ess, Tuytelaars, Van Gool 2008), parallel as in Wu and Feng, "Parallel SURF Algorithm for 3D
// Reconstruction".
#pragma once

#include "features/keypoints/features.h"
#include "gpu/memory/image.h"

namespace resurface {

// Returns the `maximum` strongest blobs, with 64 values each. Runs on the device that holds `grey`.
Features detectSurf(const Image<uint8_t>& grey, int maximum);

}  // namespace resurface

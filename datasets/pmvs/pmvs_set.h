// CMVS/PMVS sets: undistorted photos in visualize/, and a camera file for each in txt/.
#pragma once

#include "datasets/dataset.h"

namespace resurface {

bool isPmvsSet(const Path& folder);
Dataset readPmvsSet(const DatasetRequest& request);
// Reads only the photos with these numbers, in this order.
Dataset readPmvsPhotos(const Path& folder, std::span<const uint32_t> numbers);

// Accepts the headers CONTOUR, CONTOUR2 and CONTOUR3. The image size is left 0.
SplitProjection readPmvsCamera(const Path& path);
void writePmvsCamera(const Path& path, const Camera& camera);

}  // namespace resurface

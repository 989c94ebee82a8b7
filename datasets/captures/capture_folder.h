// Recognises the folders of scanning apps and the like, which hold poses and depth maps beside their photos.
#pragma once

#include "datasets/dataset.h"

namespace resurface {

// Nothing if the input has none of their layouts.
std::optional<Dataset> readCaptureFolder(const DatasetRequest& request);

// Whether the file holds poses of a capture.
bool isPoseFileOfCapture(const Path& file);

}  // namespace resurface

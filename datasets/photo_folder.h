#pragma once

#include "datasets/dataset.h"

namespace resurface {

// The photos in a folder and below it, by name. Hidden files, `truth` and `masks` folders and `output` are left out,
// and so is a RAW file that has a developed twin. What we exported counts only where there is nothing else.
std::vector<DatasetPhoto> listPhotos(const Path& folder, const DatasetRequest& request);

// Besides those that we exported.
bool hasOwnPhotos(const Path& folder, const DatasetRequest& request);

// A folder of photos and videos, or one that holds `images`, with an optional K.txt.
Dataset readPhotoFolder(const DatasetRequest& request);
Dataset readPhotoFolder(const DatasetRequest& request, const FrameExtractor& framesOf);

}  // namespace resurface

// Finds the photos and videos in a plain folder.
#pragma once

#include "datasets/dataset.h"

namespace resurface {

// The photos in a folder and below it, by name. Hidden files, `truth` and `masks` folders and `output` are left out,
// and so is a RAW file with a JPEG of the same exposure. Our own exports count only where there is nothing else.
std::vector<DatasetPhoto> listPhotos(const Path& folder, const DatasetRequest& request);

// Whether the folder has photos other than those that we exported.
bool hasOwnPhotos(const Path& folder, const DatasetRequest& request);

// Reads a folder of photos and videos, or its subfolder `images`, with an optional K.txt.
Dataset readPhotoFolder(const DatasetRequest& request, const FrameExtractor& framesOf = {});

}  // namespace resurface

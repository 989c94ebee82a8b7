#pragma once

#include "datasets/dataset.h"

namespace resurface {

// The photos in a folder and below it, by name. Hidden files, `truth` and `masks` folders and `output` are left out.
std::vector<DatasetPhoto> listPhotos(const Path& folder, const DatasetRequest& request);

// A folder of photos, or one that holds `images`, with an optional K.txt.
Dataset readPhotoFolder(const DatasetRequest& request);

}  // namespace resurface

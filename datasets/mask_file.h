// Masks: white keeps, black leaves out.
#pragma once

#include "datasets/dataset.h"
#include "gpu/image.h"

namespace resurface {

// Where the viewer saves a photo's mask. It takes the place of any other.
Path savedMaskPath(const Path& output, const std::string& photoName);

// Gives each photo the mask file of its name, if there is one.
void findMasks(const DatasetRequest& request, Dataset& dataset);

// 0 or 255, scaled to the photo's size.
Image<uint8_t> readMask(const Path& path, int width, int height);

}  // namespace resurface

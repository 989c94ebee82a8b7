// Masks: white keeps, black leaves out.
#pragma once

#include "datasets/dataset.h"
#include "gpu/memory/image.h"

namespace resurface {

// Where the viewer saves a photo's mask. It takes the place of any other.
Path savedMaskPath(const Path& output, const std::string& photoName);

// Gives each photo the mask file of its name, if there is one.
void findMasks(const DatasetRequest& request, Dataset& dataset);

// 0 or 255, scaled to the photo's size. A mask of the shape that the photo is shown in is turned back:
// `up` is as in Exif.
Image<uint8_t> readMask(const Path& path, int width, int height, const Vec2d& up);

}  // namespace resurface

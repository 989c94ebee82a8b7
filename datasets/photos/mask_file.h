// Finds and reads the photos' masks. White keeps a pixel, and black leaves it out.
#pragma once

#include "datasets/dataset.h"
#include "gpu/memory/image.h"

namespace resurface {

// Where the viewer saves a photo's mask. A mask there overrides any other.
Path savedMaskPath(const Path& output, const std::string& photoName);

// Gives each photo the mask file of its name, if there is one.
void findMasks(const DatasetRequest& request, Dataset& dataset);

// The mask as 0 or 255, scaled to the photo's size. A mask drawn on the photo as it is displayed is rotated back to the
// stored pixels; `up` is as in Exif.
Image<uint8_t> readMask(const Path& path, int width, int height, const Vec2d& up);

}  // namespace resurface

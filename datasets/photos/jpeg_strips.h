#pragma once

#include <string>

#include "gpu/memory/image.h"

namespace resurface {

// encodeJpeg on all threads. Strips of rows are encoded apart and joined by restart markers, which changes no pixel.
std::string encodeJpegInStrips(const Image<Rgb>& image, int quality);

}  // namespace resurface

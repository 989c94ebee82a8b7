#pragma once

#include <optional>

#include "datasets/files.h"
#include "gpu/image.h"

namespace resurface {

// By its suffix, in any case.
bool looksLikePhoto(const Path& path);

// The pixels as they are stored: an EXIF orientation is not applied. Nothing if the bytes are no image.
// If some are more than half transparent, `opaque` becomes 0 there and 255 elsewhere.
std::optional<Image<Rgb>> decodePhoto(std::string_view bytes, Image<uint8_t>* opaque = nullptr);

std::string encodeJpeg(const Image<Rgb>& photo, int quality);
std::string encodePng(const Image<uint8_t>& grey);

// The format follows the suffix.
void writePhoto(const Path& path, const Image<Rgb>& photo);

}  // namespace resurface

#pragma once

#include <optional>

#include "datasets/files.h"
#include "gpu/image.h"

namespace resurface {

// By its suffix, in any case.
bool looksLikePhoto(const Path& path);

// The pixels as they are stored: an EXIF orientation is not applied. Nothing if the bytes are no image.
std::optional<Image<Rgb>> decodePhoto(std::string_view bytes);

// The format follows the suffix.
void writePhoto(const Path& path, const Image<Rgb>& photo);

}  // namespace resurface

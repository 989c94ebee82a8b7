// Changes what a JPEG says about itself, without decoding it.
#pragma once

#include <string>
#include <string_view>

#include "geometry/frame/geodesy.h"

namespace resurface {

// The same pixels and colour profile, without EXIF, XMP, comments, or whatever follows the image. Those can hold a
// position, a serial number and an owner's name. Empty if the file is not well formed.
std::string withoutMetadata(std::string_view jpeg);

// Adds an EXIF block that holds the position alone, to a JPEG that has none.
std::string withGpsTags(std::string jpeg, const GeoPosition& position);

}  // namespace resurface

// Where TIFF, PNG and WebP files keep what OpenCV does not pass on.
#pragma once

#include <string>
#include <string_view>

namespace resurface {

struct PhotoMetadata {
  std::string_view exif;  // from its TIFF header on, within the file's bytes
  std::string profile;    // ICC
};

PhotoMetadata metadataOf(std::string_view fileBytes);

}  // namespace resurface

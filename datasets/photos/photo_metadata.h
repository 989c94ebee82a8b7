// Finds the EXIF block and the ICC profile in TIFF, PNG and WebP files, since OpenCV passes on neither.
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

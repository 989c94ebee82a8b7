// Finds the EXIF block, the ICC profile and the XMP packet in TIFF, PNG and WebP files, since OpenCV passes on none.
#pragma once

#include <string>
#include <string_view>

namespace resurface {

struct PhotoMetadata {
  std::string_view exif;   // from its TIFF header on, within the file's bytes
  std::string profile;     // ICC
  std::string_view xmp{};  // empty for TIFF, which has it among its tags
};

PhotoMetadata metadataOf(std::string_view fileBytes);

}  // namespace resurface

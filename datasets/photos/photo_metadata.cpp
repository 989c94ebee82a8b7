#include "datasets/photos/photo_metadata.h"

#include <zlib.h>

#include <algorithm>

#include "datasets/photos/tiff_tags.h"

namespace resurface {
namespace {

constexpr int kTiffProfileTag = 34675;

// PNG's chunks are a big-endian length, a name, the data and a checksum. RIFF's are a name, a little-endian length,
// and the data, padded to an even length.
// This gives the first whose data begins with `start`, without that.
std::string_view chunkNamed(std::string_view file, std::string_view name, bool isPng, std::string_view start = {}) {
  for (size_t at = isPng ? 8 : 12; at + 8 <= file.size();) {
    size_t length = 0;
    for (size_t i = 0; i < 4; ++i) length = length << 8U | static_cast<uint8_t>(file[at + (isPng ? i : 7 - i)]);
    const std::string_view data = file.substr(at + 8, length);
    if (file.substr(at + (isPng ? 4 : 0), 4) == name && data.starts_with(start)) return data.substr(start.size());
    at += 8 + length + (isPng ? 4 : length % 2);
  }
  return {};
}

// The chunk holds a name, a zero, the number of the method, and a zlib stream.
std::string inflatedProfile(std::string_view chunk) {
  constexpr size_t kLargestProfile = size_t{4} << 20;
  const size_t nameEnd = chunk.find('\0');
  if (nameEnd == std::string_view::npos || nameEnd + 2 > chunk.size()) return {};
  chunk.remove_prefix(nameEnd + 2);
  std::string profile(kLargestProfile, '\0');
  uLongf size = profile.size();
  const int status = uncompress(reinterpret_cast<Bytef*>(profile.data()), &size,
                                reinterpret_cast<const Bytef*>(chunk.data()), chunk.size());
  return profile.substr(0, status == Z_OK ? size : 0);
}

// Some writers put JPEG's "Exif" prefix before the TIFF header.
std::string_view withoutExifMark(std::string_view chunk) {
  return chunk.substr(chunk.starts_with("Exif") ? std::min<size_t>(chunk.size(), 6) : 0);
}

}  // namespace

PhotoMetadata metadataOf(std::string_view fileBytes) {
  // The keyword, and four empty fields: XMP is neither compressed nor translated.
  constexpr std::string_view kStartOfXmp{"XML:com.adobe.xmp\0\0\0\0\0", 22};
  if (fileBytes.starts_with("\x89PNG"))
    return {withoutExifMark(chunkNamed(fileBytes, "eXIf", true)), inflatedProfile(chunkNamed(fileBytes, "iCCP", true)),
            chunkNamed(fileBytes, "iTXt", true, kStartOfXmp)};
  if (fileBytes.starts_with("RIFF"))
    return {withoutExifMark(chunkNamed(fileBytes, "EXIF", false)), std::string(chunkNamed(fileBytes, "ICCP", false)),
            chunkNamed(fileBytes, "XMP ", false)};
  return {fileBytes, std::string(TiffTags(fileBytes).bytes(TiffTags::Directory::Image, kTiffProfileTag))};
}

}  // namespace resurface

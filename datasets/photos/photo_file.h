// Decodes and encodes photos, as 8-bit sRGB.
#pragma once

#include <optional>

#include "datasets/io/files.h"
#include "datasets/photos/exif.h"
#include "gpu/memory/image.h"

namespace resurface {

// A damaged header can claim any size, so a larger one is refused before memory is taken for it.
inline constexpr int64_t kMaxPhotoPixels = 300'000'000;

// These judge by the suffix, in upper or lower case.
bool looksLikePhoto(const Path& path);
bool looksLikeRawPhoto(const Path& path);

struct LoadedPhoto {
  Image<Rgb> pixels;
  Exif exif;
  std::string problem;    // why it cannot be used, and what to do
  Image<uint8_t> mask{};  // 0 where the photo is over half transparent, else 255; empty if it is opaque
  int sampleBits = 8;     // the bit depth that was scaled to 8 bits: 8, 12, 14 or 16
  bool isOneChannel = false;
};

inline size_t weightOf(const LoadedPhoto& photo) { return photo.pixels.pixels.bytes() + photo.mask.pixels.bytes(); }

// The pixels come as they are stored, whatever the EXIF orientation; only TIFF and HEIC come as they are displayed. A
// RAW file is recognised only by its `name`, since many have a TIFF header.
LoadedPhoto decodePhoto(std::string_view bytes, const Path& name = {});

// Width and height from the header alone; 0 if that cannot be read.
Vec2<int> photoSizeOf(std::string_view bytes, const Path& name = {});

// The tags alone, without decoding the pixels.
Exif exifOfFile(const Path& path);

std::string encodeJpeg(const Image<Rgb>& photo, int quality);
std::string encodePng(const Image<uint8_t>& grey);
std::string encodePng(const Image<Rgb>& photo);

// The format follows the suffix.
void writePhoto(const Path& path, const Image<Rgb>& photo);

}  // namespace resurface

#pragma once

#include <optional>

#include "datasets/io/files.h"
#include "datasets/photos/exif.h"
#include "gpu/memory/image.h"

namespace resurface {

inline constexpr int64_t kMostPhotoPixels = 300'000'000;

// By its suffix, in any case.
bool looksLikePhoto(const Path& path);
bool looksLikeRawPhoto(const Path& path);

struct LoadedPhoto {
  Image<Rgb> pixels;
  Exif exif;
  std::string problem;    // why it cannot be used, and what to do
  Image<uint8_t> mask{};  // 0 where it is more than half transparent, else 255; empty if it is nowhere so
  int sampleBits = 8;     // of the file's samples, those that were taken for the whole range: 8, 12, 14 or 16
  bool isOneChannel = false;
};

inline size_t weightOf(const LoadedPhoto& photo) { return photo.pixels.pixels.bytes() + photo.mask.pixels.bytes(); }

// In sRGB, and as they are stored, whatever the EXIF orientation. Only TIFF and HEIC come out as they are shown.
// A RAW file is known only by its name, since many pose as TIFF.
LoadedPhoto decodePhoto(std::string_view bytes);
LoadedPhoto decodePhoto(std::string_view bytes, const Path& name);

// Width and height from the header alone; 0 if that cannot be read.
Vec2<int> photoSizeOf(std::string_view bytes);
Vec2<int> photoSizeOf(std::string_view bytes, const Path& name);

std::string encodeJpeg(const Image<Rgb>& photo, int quality);
std::string encodePng(const Image<uint8_t>& grey);

// The format follows the suffix.
void writePhoto(const Path& path, const Image<Rgb>& photo);

}  // namespace resurface

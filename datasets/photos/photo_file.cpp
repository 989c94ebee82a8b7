#include "datasets/photos/photo_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>

#include "datasets/io/limits.h"
#include "datasets/photos/codecs.h"
#include "datasets/photos/opencv_view.h"
#include "datasets/photos/photo_metadata.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

// OpenCV's order is blue, green, red.
cv::Mat forOpenCv(const Image<Rgb>& photo) {
  cv::Mat pixels;
  cv::cvtColor(asMat(photo, CV_8UC3), pixels, cv::COLOR_RGB2BGR);
  return pixels;
}

std::string requireEncoded(std::string bytes, std::string_view format, int width, int height) {
  if (!bytes.empty()) return bytes;
  throw Error(Error::Kind::BadInput,
              fmt::format("{} cannot hold an image of {}x{} pixels. Choose a smaller size.", format, width, height));
}

bool isHeif(std::string_view bytes) { return bytes.size() > 12 && bytes.substr(4, 4) == "ftyp"; }

LoadedPhoto decodeAny(std::string_view bytes, const Path& name, const SizeTest& accepts) {
  if (bytes.starts_with("\xFF\xD8")) return decodeJpeg(bytes, accepts);
  if (looksLikeRawPhoto(name)) return decodeRaw(bytes, accepts);
  if (isHeif(bytes)) return decodeHeif(bytes, accepts);
  cv::Mat decoded = decodeImage(bytes, cv::IMREAD_UNCHANGED, accepts);
  const PhotoMetadata metadata = decoded.empty() ? PhotoMetadata{} : metadataOf(bytes);
  LoadedPhoto photo = photoFrom(std::move(decoded), metadata.profile);
  // OpenCV has already applied a TIFF's orientation.
  const bool isTiff = bytes.starts_with("II") || bytes.starts_with("MM");
  photo.exif = readBareExif(metadata.exif, !isTiff, {photo.pixels.width, photo.pixels.height}, metadata.xmp);
  return photo;
}

}  // namespace

bool looksLikePhoto(const Path& path) {
  constexpr std::array kSuffixes{".jpg", ".jpeg", ".png",  ".tif",  ".tiff", ".ppm", ".pgm",
                                 ".bmp", ".webp", ".heic", ".heif", ".hif",  ".jpe", ".jfif"};
  return std::ranges::find(kSuffixes, lowerCaseSuffix(path)) != kSuffixes.end();
}

bool looksLikeRawPhoto(const Path& path) {
  constexpr std::array kSuffixes{".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".gpr", ".iiq", ".nef",
                                 ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".srw", ".x3f"};
  return std::ranges::find(kSuffixes, lowerCaseSuffix(path)) != kSuffixes.end();
}

LoadedPhoto decodePhoto(std::string_view bytes, const Path& name) {
  bool isSmallEnough = true;
  LoadedPhoto photo =
      decodeAny(bytes, name, [&](int width, int height) { return isSmallEnough = isWithinPixelLimit(width, height); });
  if (!isSmallEnough) {
    photo.problem =
        fmt::format("its header claims more than the limit of {} megapixels; scale it down, or copy it again",
                    kMaxPhotoPixels / 1000000);
  } else if (photo.pixels.pixels.empty() && photo.problem.empty()) {
    photo.problem = "it is empty, cut off, damaged or not an image; copy or export it again";
  }
  return photo;
}

Vec2<int> photoSizeOf(std::string_view bytes, const Path& name) {
  Vec2<int> size{};
  decodeAny(bytes, name, [&](int width, int height) {
    if (isWithinPixelLimit(width, height)) size = {width, height};
    return false;
  });
  return size;
}

Exif exifOfFile(const Path& path) {
  constexpr size_t kJpegHeaderBytes = size_t{1} << 18U;  // the tags lie in the first few segments, of 64 KiB at most
  if (const std::string start = readFileStart(path, kJpegHeaderBytes); start.starts_with("\xFF\xD8"))
    return readExif(start);
  const std::string bytes = readFile(path, limits::kImageBytes);
  if (looksLikeRawPhoto(path) || isHeif(bytes))
    return decodeAny(bytes, path, [](int /*width*/, int /*height*/) { return false; }).exif;
  const PhotoMetadata metadata = metadataOf(bytes);
  return readBareExif(metadata.exif, false, {3, 2}, metadata.xmp);
}

std::string encodeJpeg(const Image<Rgb>& photo, int quality) {
  return requireEncoded(encodeJpegSamples(forOpenCv(photo), quality), "JPEG", photo.width, photo.height);
}

std::string encodePng(const Image<uint8_t>& grey) {
  return requireEncoded(encodePngSamples(asMat(grey, CV_8U)), "PNG", grey.width, grey.height);
}

std::string encodePng(const Image<Rgb>& photo) {
  return requireEncoded(encodePngSamples(forOpenCv(photo)), "PNG", photo.width, photo.height);
}

void writePhoto(const Path& path, const Image<Rgb>& photo) { writeImage(path, forOpenCv(photo)); }

}  // namespace resurface

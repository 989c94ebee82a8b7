#include "datasets/photo_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>

#include "datasets/codecs.h"

namespace resurface {
namespace {

// OpenCV's order is blue, green, red.
cv::Mat forOpenCv(const Image<Rgb>& photo) {
  cv::Mat pixels;
  cv::cvtColor(cv::Mat(photo.height, photo.width, CV_8UC3, const_cast<Rgb*>(photo.pixels.data())), pixels,
               cv::COLOR_RGB2BGR);
  return pixels;
}

std::string encodeAs(const std::string& suffix, const cv::Mat& pixels, const std::vector<int>& settings) {
  std::vector<uchar> bytes;
  cv::imencode(suffix, pixels, bytes, settings);
  return {bytes.begin(), bytes.end()};
}

// PNG and WebP keep it in a chunk.
Exif exifOfOther(std::string_view bytes) {
  if (bytes.starts_with("II") || bytes.starts_with("MM")) return readBareExif(bytes, false);
  const size_t chunk = bytes.starts_with("RIFF") ? bytes.rfind("EXIF") : bytes.find("eXIf");
  const std::string_view near = bytes.substr(std::min(chunk, bytes.size()), 20);
  const size_t header = std::min(near.find(std::string_view("II*\0", 4)), near.find(std::string_view("MM\0*", 4)));
  return readBareExif(header == std::string_view::npos ? "" : bytes.substr(chunk + header), true);
}

LoadedPhoto decodeAny(std::string_view bytes, const SizeTest& accepts) {
  if (bytes.starts_with("\xFF\xD8")) return decodeJpeg(bytes, accepts);
  if (bytes.size() > 12 && bytes.substr(4, 4) == "ftyp") return decodeHeif(bytes, accepts);
  LoadedPhoto photo = photoFrom(decodeImage(bytes, cv::IMREAD_UNCHANGED, accepts));
  if (!photo.pixels.pixels.empty()) photo.exif = exifOfOther(bytes);
  return photo;
}

}  // namespace

bool looksLikePhoto(const Path& path) {
  constexpr std::array kSuffixes{".jpg", ".jpeg", ".png",  ".tif",  ".tiff", ".ppm", ".pgm",
                                 ".bmp", ".webp", ".heic", ".heif", ".jpe",  ".jfif"};
  return std::ranges::find(kSuffixes, lowerCaseSuffix(path)) != kSuffixes.end();
}

bool looksLikeRawPhoto(const Path& path) {
  constexpr std::array kSuffixes{".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".gpr", ".iiq", ".nef",
                                 ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".srw", ".x3f"};
  return std::ranges::find(kSuffixes, lowerCaseSuffix(path)) != kSuffixes.end();
}

LoadedPhoto decodePhoto(std::string_view bytes) {
  bool isSmallEnough = true;
  LoadedPhoto photo =
      decodeAny(bytes, [&](int width, int height) { return isSmallEnough = isWithinPixelLimit(width, height); });
  if (!isSmallEnough) {
    photo.problem =
        fmt::format("its header claims more than the limit of {} megapixels; scale it down, or copy it again",
                    kMostPhotoPixels / 1000000);
  } else if (photo.pixels.pixels.empty()) {
    photo.problem = "it is empty, cut off, damaged or not an image; copy or export it again";
  }
  return photo;
}

Vec2<int> photoSizeOf(std::string_view bytes) {
  Vec2<int> size{};
  decodeAny(bytes, [&](int width, int height) {
    if (isWithinPixelLimit(width, height)) size = {width, height};
    return false;
  });
  return size;
}

std::string encodeJpeg(const Image<Rgb>& photo, int quality) {
  return encodeAs(".jpg", forOpenCv(photo), {cv::IMWRITE_JPEG_QUALITY, quality});
}

std::string encodePng(const Image<uint8_t>& grey) {
  return encodeAs(".png", {grey.height, grey.width, CV_8U, const_cast<uint8_t*>(grey.pixels.data())}, {});
}

void writePhoto(const Path& path, const Image<Rgb>& photo) { writeImage(path, forOpenCv(photo)); }

}  // namespace resurface

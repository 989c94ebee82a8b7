#include "datasets/photo_file.h"

#include <algorithm>
#include <array>

#include "datasets/codecs.h"

namespace resurface {
namespace {

// OpenCV's order is blue, green, red.
void copySwappingRedAndBlue(const Rgb* from, size_t count, Rgb* to) {
  std::transform(from, from + count, to, [](Rgb pixel) { return Rgb{pixel.b, pixel.g, pixel.r}; });
}

}  // namespace

bool looksLikePhoto(const Path& path) {
  constexpr std::array kSuffixes{".jpg", ".jpeg", ".png", ".tif", ".tiff", ".ppm", ".pgm", ".bmp", ".webp"};
  return std::ranges::find(kSuffixes, lowerCaseSuffix(path)) != kSuffixes.end();
}

std::optional<Image<Rgb>> decodePhoto(std::string_view bytes) {
  const cv::Mat decoded = decodeImage(bytes, cv::IMREAD_COLOR | cv::IMREAD_IGNORE_ORIENTATION);

  if (decoded.empty()) return std::nullopt;
  Image<Rgb> photo(Device::Cpu, decoded.cols, decoded.rows);
  copySwappingRedAndBlue(decoded.ptr<Rgb>(), photo.pixels.size(), photo.pixels.data());
  return photo;
}

void writePhoto(const Path& path, const Image<Rgb>& photo) {
  cv::Mat pixels(photo.height, photo.width, CV_8UC3);
  copySwappingRedAndBlue(photo.pixels.data(), photo.pixels.size(), pixels.ptr<Rgb>());
  writeImage(path, pixels);
}

}  // namespace resurface

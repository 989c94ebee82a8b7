#include "datasets/photo_file.h"

#include <algorithm>
#include <array>
#include <opencv2/imgcodecs.hpp>

namespace resurface {
namespace {

// OpenCV's order is blue, green, red.
void copySwappingRedAndBlue(const Rgb* from, size_t count, Rgb* to) {
  std::transform(from, from + count, to, [](Rgb pixel) { return Rgb{pixel.b, pixel.g, pixel.r}; });
}

}  // namespace

bool looksLikePhoto(const Path& path) {
  constexpr std::array kSuffixes{".jpg", ".jpeg", ".png", ".tif", ".tiff", ".ppm", ".pgm", ".bmp", ".webp"};
  std::string suffix = path.extension().string();
  std::ranges::transform(suffix, suffix.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return std::ranges::find(kSuffixes, suffix) != kSuffixes.end();
}

std::optional<Image<Rgb>> decodePhoto(std::string_view bytes) {
  cv::Mat decoded;
  try {
    decoded =
        cv::imdecode(cv::_InputArray(reinterpret_cast<const uchar*>(bytes.data()), static_cast<int>(bytes.size())),
                     cv::IMREAD_COLOR | cv::IMREAD_IGNORE_ORIENTATION);
  } catch (const cv::Exception& problem) {
    if (problem.code == cv::Error::StsNoMem) throw std::bad_alloc();
  }
  if (decoded.empty()) return std::nullopt;
  Image<Rgb> photo(Device::Cpu, decoded.cols, decoded.rows);
  copySwappingRedAndBlue(decoded.ptr<Rgb>(), photo.pixels.size(), photo.pixels.data());
  return photo;
}

void writePhoto(const Path& path, const Image<Rgb>& photo) {
  cv::Mat pixels(photo.height, photo.width, CV_8UC3);
  copySwappingRedAndBlue(photo.pixels.data(), photo.pixels.size(), pixels.ptr<Rgb>());
  std::vector<uchar> bytes;
  cv::imencode(path.extension().string(), pixels, bytes);
  writeFile(path, bytesOf(std::span(bytes)));
}

}  // namespace resurface

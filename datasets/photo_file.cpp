#include "datasets/photo_file.h"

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

}  // namespace

bool looksLikePhoto(const Path& path) {
  constexpr std::array kSuffixes{".jpg", ".jpeg", ".png", ".tif", ".tiff", ".ppm", ".pgm", ".bmp", ".webp"};
  return std::ranges::find(kSuffixes, lowerCaseSuffix(path)) != kSuffixes.end();
}

std::optional<Image<Rgb>> decodePhoto(std::string_view bytes, Image<uint8_t>* opaque) {
  cv::Mat decoded = decodeImage(bytes, cv::IMREAD_UNCHANGED);
  if (decoded.empty()) return std::nullopt;
  if (decoded.depth() != CV_8U) decoded.convertTo(decoded, CV_8U, decoded.depth() == CV_16U ? 1 / 257.0 : 255);
  const int channels = decoded.channels();
  Image<Rgb> photo(Device::Cpu, decoded.cols, decoded.rows);
  cv::cvtColor(decoded, cv::Mat(decoded.size(), CV_8UC3, photo.pixels.data()),
               channels == 1 ? cv::COLOR_GRAY2RGB : (channels == 3 ? cv::COLOR_BGR2RGB : cv::COLOR_BGRA2RGB));
  if (opaque == nullptr || channels != 4) return photo;
  Image<uint8_t> kept(Device::Cpu, decoded.cols, decoded.rows);
  cv::Mat alpha(decoded.size(), CV_8U, kept.pixels.data());
  cv::extractChannel(decoded, alpha, 3);
  cv::threshold(alpha, alpha, 127, 255, cv::THRESH_BINARY);
  if (static_cast<size_t>(cv::countNonZero(alpha)) < alpha.total()) *opaque = std::move(kept);
  return photo;
}

std::string encodeJpeg(const Image<Rgb>& photo, int quality) {
  return encodeAs(".jpg", forOpenCv(photo), {cv::IMWRITE_JPEG_QUALITY, quality});
}

std::string encodePng(const Image<uint8_t>& grey) {
  return encodeAs(".png", {grey.height, grey.width, CV_8U, const_cast<uint8_t*>(grey.pixels.data())}, {});
}

void writePhoto(const Path& path, const Image<Rgb>& photo) { writeImage(path, forOpenCv(photo)); }

}  // namespace resurface

#include "datasets/photos/codecs.h"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "datasets/modules/imgcodecs.h"
#include "datasets/photos/colour_space.h"
#include "datasets/photos/image_header.h"
#include "datasets/photos/opencv_view.h"
#include "gpu/base/error.h"

namespace resurface {

namespace {

cv::Mat decodeSamples(std::string_view bytes, int flags) {
  if (bytes.empty()) return {};
  if (flags == cv::IMREAD_UNCHANGED && bytes.starts_with("\x89PNG")) return decodePngSamples(bytes);
  if (flags == cv::IMREAD_UNCHANGED && bytes.starts_with("\xFF\xD8")) {
    if (cv::Mat samples = decodeJpegSamples(bytes); !samples.empty()) return samples;
  }
  return libImgcodecs().decode(
      cv::_InputArray(reinterpret_cast<const uchar*>(bytes.data()), static_cast<int>(bytes.size())), flags);
}

// Empty if the format cannot hold the pixels.
std::string encodeSamples(const std::string& suffix, const cv::Mat& pixels) try {
  constexpr int kJpegQuality = 95;
  if (pixels.channels() == 2 || pixels.channels() > 4) return {};
  if (suffix == ".png" && (pixels.depth() == CV_8U || pixels.depth() == CV_16U)) return encodePngSamples(pixels);
  if ((suffix == ".jpg" || suffix == ".jpeg") && pixels.depth() == CV_8U)
    return encodeJpegSamples(pixels, kJpegQuality);
  std::vector<uchar> bytes;
  if (!libImgcodecs().encode(suffix, pixels, bytes, {})) return {};
  return {bytes.begin(), bytes.end()};
} catch (const cv::Exception&) {
  return {};
}

// `accepts` is asked before any pixel is decoded, if the header is one that we read.
bool isRefusedByHeader(std::string_view bytes, const SizeTest& accepts) {
  std::optional<Vec2<int>> size = sizeInHeader(bytes);
  if (bytes.starts_with("\xFF\xD8")) {
    decodeJpeg(bytes, [&](int width, int height) {
      size = {width, height};
      return false;
    });
  }
  return size && !accepts(size->x, size->y);
}

// Cameras and scanners often store 12 or 14 bits in 16, unscaled.
int bitsUsedBy(const cv::Mat& values) {
  if (values.depth() != CV_16U) return 8;
  const double brightest = cv::norm(values, cv::NORM_INF);
  return brightest < 4096 ? 12 : (brightest < 16384 ? 14 : 16);
}

// Drops the lower bits.
void reduceToBytes(cv::Mat& values, int bits) {
  if (values.depth() == CV_8U) return;
  if (values.depth() != CV_16U) return values.convertTo(values, CV_8U, 255);
  const double step = 1 << (bits - 8);
  values.convertTo(values, CV_8U, 1 / step, 0.5 / step - 0.5);
}

}  // namespace

bool isWithinPixelLimit(int width, int height) { return int64_t{width} * height <= kMaxPhotoPixels; }

cv::Mat decodeImage(std::string_view bytes, int flags, const SizeTest& accepts) {
  if (isRefusedByHeader(bytes, accepts)) return {};
  cv::Mat decoded;
  try {
    decoded = decodeSamples(bytes, flags);
  } catch (const cv::Exception& problem) {
    if (problem.code == cv::Error::StsNoMem) throw std::bad_alloc();
    if (problem.func == "validateInputImageSize" && problem.err.find("MAX_IMAGE") != std::string::npos)
      accepts(INT_MAX, INT_MAX);
  }
  return decoded.empty() || accepts(decoded.cols, decoded.rows) ? decoded : cv::Mat();
}

LoadedPhoto photoFrom(cv::Mat decoded) { return photoFrom(std::move(decoded), ""); }

LoadedPhoto photoFrom(cv::Mat decoded, std::string_view profile) {
  LoadedPhoto photo;
  if (decoded.empty() || decoded.channels() == 2 || decoded.channels() > 4) return photo;
  if (decoded.channels() == 4) {
    cv::Mat alpha;
    cv::extractChannel(decoded, alpha, 3);
    reduceToBytes(alpha, bitsUsedBy(alpha));
    alpha = alpha > 127;
    if (static_cast<size_t>(cv::countNonZero(alpha)) < alpha.total())
      photo.mask = {alpha.cols, alpha.rows, {Device::Cpu, std::span<const uint8_t>(alpha.data, alpha.total())}};
    if (decoded.depth() == CV_16U) cv::cvtColor(decoded, decoded, cv::COLOR_BGRA2BGR);
  }
  photo.sampleBits = decoded.depth() == CV_16U && !profile.empty() ? 16 : bitsUsedBy(decoded);
  photo.isOneChannel = decoded.channels() == 1;
  reduceToBytes(decoded, photo.sampleBits);
  photo.pixels = {Device::Cpu, decoded.cols, decoded.rows};
  cv::cvtColor(decoded, asMat(photo.pixels, CV_8UC3),
               decoded.channels() == 1 ? cv::COLOR_GRAY2RGB
                                       : (decoded.channels() == 3 ? cv::COLOR_BGR2RGB : cv::COLOR_BGRA2RGB));
  convertToSrgb(photo.pixels, profile);
  return photo;
}

void writeImage(const Path& path, const cv::Mat& pixels) {
  const std::string bytes = encodeSamples(lowerCaseSuffix(path), pixels);
  if (bytes.empty()) {
    throw Error(Error::Kind::BadInput,
                fmt::format("{}: that format cannot hold a {}x{} image with {} channels. End the name in .png or .tif.",
                            path.string(), pixels.cols, pixels.rows, pixels.channels()));
  }
  writeFile(path, bytes);
}

}  // namespace resurface

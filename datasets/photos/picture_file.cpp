#include "datasets/photos/picture_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "datasets/io/limits.h"
#include "datasets/photos/codecs.h"
#include "datasets/photos/opencv_view.h"
#include "datasets/photos/photo_file.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

// OpenCV takes sub-pixel coordinates for drawing in fixed point.
constexpr int kFractionBits = 4;

[[noreturn]] void failToDecode(const Path& path) {
  throw Error(
      Error::Kind::BadInput,
      fmt::format("{} is empty, damaged or not an image. Give a PNG, JPEG, TIFF, PPM or WebP file.", path.string()));
}

double whiteOf(int depth) { return depth == CV_8U ? 255 : (depth == CV_16U ? 65535 : 1); }

int storedDepth(const Path& path, Picture::Depth depth) {
  const std::string suffix = lowerCaseSuffix(path);
  const bool isTiff = suffix == ".tif" || suffix == ".tiff";
  if (suffix == ".pfm" || (isTiff && depth == Picture::Depth::Float)) return CV_32F;
  const bool holds16 = isTiff || suffix == ".png" || suffix == ".ppm" || suffix == ".pgm";
  return holds16 && depth != Picture::Depth::Bits8 ? CV_16U : CV_8U;
}

int toFixedPoint(float value) { return roundToInt(value * (1 << kFractionBits)); }

}  // namespace

Picture readPicture(const Path& path) {
  const cv::Mat decoded = decodeImage(readFile(path, limits::kImageBytes), cv::IMREAD_UNCHANGED);
  if (decoded.empty()) failToDecode(path);
  Picture picture;
  if (decoded.depth() != CV_8U)
    picture.depth = decoded.depth() == CV_16U ? Picture::Depth::Bits16 : Picture::Depth::Float;
  cv::Mat channel;
  for (int i = 0; i < decoded.channels(); ++i) {
    cv::extractChannel(decoded, channel, i);
    channel.convertTo(asMat(picture.channels.emplace_back(Device::Cpu, decoded.cols, decoded.rows), CV_32F), CV_32F,
                      1 / whiteOf(decoded.depth()));
  }
  return picture;
}

Image<Rgb> readPhoto(const Path& path) {
  LoadedPhoto photo = decodePhoto(readFile(path, limits::kImageBytes), path);
  if (!photo.problem.empty()) throw Error(Error::Kind::BadInput, fmt::format("{}: {}.", path.string(), photo.problem));
  return std::move(photo.pixels);
}

void checkPictureSuffix(const Path& path) {
  if (looksLikePhoto(path) || lowerCaseSuffix(path) == ".pfm") return;
  throw Error(Error::Kind::BadInput,
              fmt::format("{} names no image format. End it in .png, .jpg, .tif or .pfm.", path.string()));
}

void writePicture(const Path& path, const Picture& picture) {
  const int depth = storedDepth(path, picture.depth);
  std::vector<cv::Mat> channels(picture.channels.size());
  for (size_t i = 0; i < channels.size(); ++i)
    asMat(picture.channels[i], CV_32F).convertTo(channels[i], depth, whiteOf(depth));
  cv::Mat merged;
  cv::merge(channels, merged);
  writeImage(path, merged);
}

void writePicture(const Path& path, const Image<uint8_t>& grey) { writeImage(path, asMat(grey, CV_8U)); }

Image<Rgb> sideBySide(const Image<Rgb>& left, const Image<Rgb>& right) {
  Image<Rgb> both(Device::Cpu, left.width + right.width, std::max(left.height, right.height));
  both.pixels.fillBytes(0);
  for (int y = 0; y < left.height; ++y) std::copy_n(&left.view()(0, y), left.width, &both.view()(0, y));
  for (int y = 0; y < right.height; ++y) std::copy_n(&right.view()(0, y), right.width, &both.view()(left.width, y));
  return both;
}

Image<Rgb> shrunk(const Image<Rgb>& photo, int longerSide) {
  const double scale = lesser(1.0 * longerSide / greater(photo.width, photo.height), 1.0);
  const auto side = [&](int full) { return greater(static_cast<int>(std::lround(full * scale)), 1); };
  Image<Rgb> small(Device::Cpu, side(photo.width), side(photo.height));
  cv::resize(asMat(photo, CV_8UC3), asMat(small, CV_8UC3), {small.width, small.height}, 0, 0, cv::INTER_AREA);
  return small;
}

void drawLabel(Image<Rgb>& photo, Vec2f centre, const std::string& text, Rgb colour) {
  const cv::Size size = cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, 0.5, 1, nullptr);
  cv::putText(asMat(photo, CV_8UC3), text,
              {roundToInt(centre.x) - size.width / 2, roundToInt(centre.y) + size.height / 2}, cv::FONT_HERSHEY_SIMPLEX,
              0.5, cv::Scalar(colour.r, colour.g, colour.b), 1, cv::LINE_AA);
}

void drawCircle(Image<Rgb>& photo, Vec2f centre, float radius, Rgb colour) {
  cv::circle(asMat(photo, CV_8UC3), {toFixedPoint(centre.x), toFixedPoint(centre.y)}, toFixedPoint(radius),
             cv::Scalar(colour.r, colour.g, colour.b), 1, cv::LINE_AA, kFractionBits);
}

void drawLine(Image<Rgb>& photo, Vec2f from, Vec2f to, Rgb colour) {
  cv::line(asMat(photo, CV_8UC3), {toFixedPoint(from.x), toFixedPoint(from.y)},
           {toFixedPoint(to.x), toFixedPoint(to.y)}, cv::Scalar(colour.r, colour.g, colour.b), 1, cv::LINE_AA,
           kFractionBits);
}

}  // namespace resurface

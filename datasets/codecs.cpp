#include "datasets/codecs.h"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "gpu/error.h"

namespace resurface {

namespace {

thread_local const SizeTest* pendingTest = nullptr;

// OpenCV tells a header's size only by allocating for it, so its allocator is where to ask.
class AskingAllocator : public cv::MatAllocator {
 public:
  cv::UMatData* allocate(int dimensions, const int* sizes, int type, void* data, size_t* steps, cv::AccessFlag access,
                         cv::UMatUsageFlags usage) const override {
    const SizeTest* accepts = dimensions == 2 ? std::exchange(pendingTest, nullptr) : nullptr;
    CV_Assert(accepts == nullptr || (*accepts)(sizes[1], sizes[0]));
    return cv::Mat::getStdAllocator()->allocate(dimensions, sizes, type, data, steps, access, usage);
  }
  bool allocate(cv::UMatData* data, cv::AccessFlag access, cv::UMatUsageFlags usage) const override {
    return cv::Mat::getStdAllocator()->allocate(data, access, usage);
  }
  void deallocate(cv::UMatData* data) const override { cv::Mat::getStdAllocator()->deallocate(data); }
};

// Cameras and scanners often store 12 or 14 bits in 16, unscaled.
void reduceToBytes(cv::Mat& channel, double brightest) {
  if (channel.depth() == CV_8U) return;
  if (channel.depth() != CV_16U) return channel.convertTo(channel, CV_8U, 255);
  const double step = brightest < 4096 ? 16 : (brightest < 16384 ? 64 : 256);
  channel.convertTo(channel, CV_8U, 1 / step, 0.5 / step - 0.5);
}

}  // namespace

bool isWithinPixelLimit(int width, int height) { return int64_t{width} * height <= kMostPhotoPixels; }

cv::Mat decodeImage(std::string_view bytes, int flags, const SizeTest& accepts) {
  static const auto* const kInstalled = [] {
    auto* allocator = new AskingAllocator;
    cv::Mat::setDefaultAllocator(allocator);
    return allocator;
  }();
  static_cast<void>(kInstalled);
  cv::Mat decoded;
  pendingTest = &accepts;
  try {
    decoded = cv::imdecode(
        cv::_InputArray(reinterpret_cast<const uchar*>(bytes.data()), static_cast<int>(bytes.size())), flags);
  } catch (const cv::Exception& problem) {
    pendingTest = nullptr;
    if (problem.code == cv::Error::StsNoMem) throw std::bad_alloc();
    if (problem.func == "validateInputImageSize" && problem.err.find("MAX_IMAGE") != std::string::npos)
      accepts(INT_MAX, INT_MAX);
  }
  pendingTest = nullptr;
  return decoded;
}

LoadedPhoto photoFrom(cv::Mat decoded) {
  LoadedPhoto photo;
  if (decoded.empty() || decoded.channels() == 2 || decoded.channels() > 4) return photo;
  const auto brightestIn = [](const cv::Mat& values) {
    return values.depth() == CV_16U ? cv::norm(values, cv::NORM_INF) : 0;
  };
  if (decoded.channels() == 4) {
    cv::Mat alpha;
    cv::extractChannel(decoded, alpha, 3);
    reduceToBytes(alpha, brightestIn(alpha));
    alpha = alpha > 127;
    if (static_cast<size_t>(cv::countNonZero(alpha)) < alpha.total())
      photo.mask = {alpha.cols, alpha.rows, {Device::Cpu, std::span<const uint8_t>(alpha.data, alpha.total())}};
    if (decoded.depth() == CV_16U) cv::cvtColor(decoded, decoded, cv::COLOR_BGRA2BGR);
  }
  reduceToBytes(decoded, brightestIn(decoded));
  photo.pixels = {Device::Cpu, decoded.cols, decoded.rows};
  cv::cvtColor(decoded, cv::Mat(decoded.size(), CV_8UC3, photo.pixels.pixels.data()),
               decoded.channels() == 1 ? cv::COLOR_GRAY2RGB
                                       : (decoded.channels() == 3 ? cv::COLOR_BGR2RGB : cv::COLOR_BGRA2RGB));
  return photo;
}

void writeImage(const Path& path, const cv::Mat& pixels) {
  std::vector<uchar> bytes;
  try {
    CV_Assert(cv::imencode(lowerCaseSuffix(path), pixels, bytes));
  } catch (const cv::Exception&) {
    throw Error(Error::Kind::BadInput,
                fmt::format("{}: that format cannot hold a {}x{} image with {} channels. End the name in .png or .tif.",
                            path.string(), pixels.cols, pixels.rows, pixels.channels()));
  }
  writeFile(path, bytesOf(std::span(bytes)));
}

}  // namespace resurface

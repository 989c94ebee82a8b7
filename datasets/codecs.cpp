#include "datasets/codecs.h"

#include <fmt/core.h>

#include <algorithm>

#include "gpu/error.h"

namespace resurface {

cv::Mat decodeImage(std::string_view bytes, int flags) {
  try {
    return cv::imdecode(cv::_InputArray(reinterpret_cast<const uchar*>(bytes.data()), static_cast<int>(bytes.size())),
                        flags);
  } catch (const cv::Exception& problem) {
    if (problem.code == cv::Error::StsNoMem) throw std::bad_alloc();
    return {};
  }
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

// OpenCV's codecs, with our errors. Only for this folder.
#pragma once

#include <opencv2/imgcodecs.hpp>

#include "datasets/files.h"

namespace resurface {

// Empty if the bytes are no image.
cv::Mat decodeImage(std::string_view bytes, int flags);

// The format follows the suffix.
void writeImage(const Path& path, const cv::Mat& pixels);

}  // namespace resurface

// Lets OpenCV read and write our images without a copy. Only for this folder.
#pragma once

#include <opencv2/core.hpp>

#include "gpu/memory/image.h"

namespace resurface {

// The result shares the pixels of `image`, which must be on the host. `type` is OpenCV's name for T.
template <class T>
cv::Mat asMat(const Image<T>& image, int type) {
  return {image.height, image.width, type, const_cast<T*>(image.pixels.data())};
}

}  // namespace resurface

// The functions of OpenCV's codecs that we call.
#pragma once

#include <opencv2/imgcodecs.hpp>

#include "datasets/io/module.h"

namespace resurface {

struct ImgcodecsFunctions {
  cv::Mat (*decode)(cv::InputArray bytes, int flags) = cv::imdecode;
  bool (*encode)(const std::string& suffix, cv::InputArray pixels, std::vector<uchar>& bytes,
                 const std::vector<int>& options) = cv::imencode;
};

inline const ImgcodecsFunctions& libImgcodecs() {
  static const auto& kFunctions =
      loadModule<ImgcodecsFunctions>("imgcodecs", "an image that is not a sound JPEG or PNG");
  return kFunctions;
}

}  // namespace resurface

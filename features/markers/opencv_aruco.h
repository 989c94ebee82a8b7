// OpenCV's marker detector, which version 4.7 moved and renamed. Only for this folder.
#pragma once

#include <opencv2/core.hpp>

#if CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR < 7
#define RS_ARUCO_IS_CONTRIB
#include <opencv2/aruco.hpp>
#else
#include <opencv2/objdetect/aruco_detector.hpp>
#endif

namespace resurface {

class ArucoDictionary {
 public:
  using Quads = std::vector<std::vector<cv::Point2f>>;

  explicit ArucoDictionary(int number) : dictionary_(cv::aruco::getPredefinedDictionary(number)) {}

#ifdef RS_ARUCO_IS_CONTRIB
  [[nodiscard]] int markerSize() const { return dictionary_->markerSize; }
  void draw(int id, int side, cv::Mat& target) const { dictionary_->drawMarker(id, side, target); }
  void detect(const cv::Mat& grey, Quads& quads, std::vector<int>& ids) const {
    cv::aruco::detectMarkers(grey, dictionary_, quads, ids);
  }
#else
  [[nodiscard]] int markerSize() const { return dictionary_.markerSize; }
  void draw(int id, int side, cv::Mat& target) const { dictionary_.generateImageMarker(id, side, target); }
  void detect(const cv::Mat& grey, Quads& quads, std::vector<int>& ids) const {
    cv::aruco::ArucoDetector(dictionary_).detectMarkers(grey, quads, ids);
  }
#endif

 private:
  decltype(cv::aruco::getPredefinedDictionary(0)) dictionary_;
};

}  // namespace resurface

// Conversions to and from OpenCV's types, which copy. Link opencv_core to use them.
#pragma once

#include <opencv2/core.hpp>

#include "geometry/camera/camera.h"
#include "gpu/base/error.h"
#include "gpu/memory/image.h"

namespace resurface {
namespace detail {

template <class T>
inline constexpr int kOpenCvType = cv::traits::Type<T>::value;
template <>
inline constexpr int kOpenCvType<Rgb> = CV_8UC3;

// OpenCV's order is blue, green, red.
template <class T>
void swapRedAndBlue(std::span<T> pixels) {
  if constexpr (std::is_same_v<T, Rgb>) {
    for (Rgb& pixel : pixels) std::swap(pixel.r, pixel.b);
  }
}

}  // namespace detail

// For Rgb and for numbers, from either device.
template <class T>
cv::Mat toOpenCv(const Image<T>& image) {
  cv::Mat mat(image.height, image.width, detail::kOpenCvType<T>);
  gpu::copyBytes(image.device(), mat.data, image.pixels.data(), image.pixels.bytes());
  detail::swapRedAndBlue(std::span(mat.ptr<T>(), mat.total()));
  return mat;
}

template <class T>
Image<T> fromOpenCv(const cv::Mat& mat, Device device = Device::Cpu) {
  if (mat.type() != detail::kOpenCvType<T> || mat.dims > 2) {
    throw Error(Error::Kind::BadInput,
                "the cv::Mat is no image of type " + cv::typeToString(detail::kOpenCvType<T>) + ". Convert it first.");
  }
  cv::Mat dense = mat.clone();
  const std::span pixels(dense.ptr<T>(), dense.total());
  detail::swapRedAndBlue(pixels);
  return {mat.cols, mat.rows, Buffer<T>(device, pixels)};
}

// The arguments of cv::projectPoints or, for a fisheye, of cv::fisheye::projectPoints.
struct OpenCvCamera {
  cv::Matx33d cameraMatrix;
  std::vector<double> distortion;
  bool isFisheye;
  cv::Matx33d rotation;  // from the world to the camera
  cv::Vec3d translation;
};

inline OpenCvCamera toOpenCv(const Camera& camera) {
  const auto matrixOf = [](const Mat3d& rows) { return cv::Matx33d(bitCast<std::array<double, 9>>(rows).data()); };
  const auto& [k1, k2, p1, p2, k3, k4, k5, k6, fisheye, spherical] = camera.intrinsics.distortion;
  if (spherical) {
    throw Error(Error::Kind::BadInput,
                "OpenCV has no equirectangular camera. Use Camera::project, or export with `undistort`.");
  }
  const Vec3d translation = camera.pose.translation();
  return {matrixOf(camera.intrinsics.matrix()),
          fisheye ? std::vector{k1, k2, k3, k4} : std::vector{k1, k2, p1, p2, k3, k4, k5, k6},
          fisheye,
          matrixOf(camera.pose.rotation),
          {translation.x, translation.y, translation.z}};
}

}  // namespace resurface

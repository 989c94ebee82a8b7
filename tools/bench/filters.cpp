// Blur, Harris and Canny: time, and agreement with OpenCV.
#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "features/filters/blur.h"
#include "features/filters/canny.h"
#include "features/filters/corners.h"
#include "gpu/launch/runtime.h"
#include "tools/bench/bench.h"
#include "tools/bench/blur_variants.h"

namespace resurface::bench {
namespace {

constexpr double kSigma = 2;

cv::Mat floatPhoto(const Path& data, cv::Size size) {
  cv::Mat values;
  greyPhoto(data, 5, size.width, size.height).convertTo(values, CV_32F, 1.0 / 255);
  return values;
}

void blurWithOpenCv(const cv::Mat& input, cv::Mat& output) {
  cv::GaussianBlur(input, output, {13, 13}, kSigma, kSigma, cv::BORDER_REPLICATE);
}

// `prepare` gives the work that blurs one image into the other.
template <class Prepare>
void addBlur(const std::string& name, Device device, const Path& data, cv::Size size, const Prepare& prepare) {
  add(name, [=](benchmark::State& state) {
    const cv::Mat photo = floatPhoto(data, size);
    const Image<float> input = fromOpenCv<float>(photo, device);
    Image<float> output(device, size.width, size.height);
    time(state, prepare(input, output));
    cv::Mat expected;
    blurWithOpenCv(photo, expected);
    state.counters["worst_grey_levels"] = 255 * cv::norm(toOpenCv(output), expected, cv::NORM_INF);
    state.SetBytesProcessed(static_cast<int64_t>(state.iterations() * 2 * input.pixels.bytes()));
  });
}

void addBlurs(const Path& data, cv::Size size, const std::string& suffix) {
  add("blur/opencv" + suffix, [=](benchmark::State& state) {
    const cv::Mat photo = floatPhoto(data, size);
    cv::Mat output;
    time(state, [&] { blurWithOpenCv(photo, output); });
  });
  for (const Device device : devices()) {
    addBlur("blur/" + gpu::nameOf(device) + suffix, device, data, size,
            [=](const Image<float>& input, Image<float>& output) {
              return [&, device] { blur(device, input.view(), output.view(), kSigma); };
            });
  }
  if constexpr (kHasCuda) {
    if (devices().size() == 1) return;
    for (const auto& named : {std::pair{"global", BlurVariant::Global},
                              {"shared", BlurVariant::Shared},
                              {"texture", BlurVariant::Texture},
                              {"constant", BlurVariant::Constant}}) {
      addBlur(fmt::format("blur/cuda_2d_{}{}", named.first, suffix), Device::Cuda, data, size,
              [=](const Image<float>& input, Image<float>& output) {
                return prepareBlurVariant(named.second, input, output, kSigma);
              });
    }
    add("blur/cuda_copy" + suffix, [=](benchmark::State& state) {
      const Image<float> input = fromOpenCv<float>(floatPhoto(data, size), Device::Cuda);
      Image<float> output(Device::Cuda, size.width, size.height);
      time(state, [&] { gpu::cuda::copy(output.pixels.data(), input.pixels.data(), input.pixels.bytes()); });
      state.SetBytesProcessed(static_cast<int64_t>(state.iterations() * 2 * input.pixels.bytes()));
    });
  }
}

void addHarris(const Path& data, cv::Size size, const std::string& suffix) {
  add("harris/opencv" + suffix, [=](benchmark::State& state) {
    const cv::Mat photo = floatPhoto(data, size);
    time(state, [&] {
      cv::Mat response;
      cv::cornerHarris(photo, response, 3, 3, 0.2);
    });
  });
  for (const Device device : devices()) {
    add("harris/" + gpu::nameOf(device) + suffix, [=](benchmark::State& state) {
      const Image<float> photo = fromOpenCv<float>(floatPhoto(data, size), device);
      time(state, [&] { harrisResponse(std::span(&photo, 1), {}); });
    });
  }
}

double percentWithinAPixel(const cv::Mat& edges, const cv::Mat& others) {
  cv::Mat near;
  cv::dilate(others, near, {});
  return 100.0 * cv::countNonZero(edges & near) / cv::countNonZero(edges);
}

void addCanny(const Path& data, cv::Size size, const std::string& suffix) {
  const CannyOptions options{20, 50};
  add("canny/opencv" + suffix, [=](benchmark::State& state) {
    const cv::Mat photo = greyPhoto(data, 5, size.width, size.height);
    cv::Mat smooth;
    cv::Mat edges;
    time(state, [&] {
      cv::GaussianBlur(photo, smooth, {5, 5}, 1.4, 1.4, cv::BORDER_REPLICATE);
      cv::Canny(smooth, edges, options.low, options.high, 3, true);
    });
  });
  for (const Device device : devices()) {
    add("canny/" + gpu::nameOf(device) + suffix, [=](benchmark::State& state) {
      const cv::Mat photo = greyPhoto(data, 5, size.width, size.height);
      const Image<uint8_t> input = fromOpenCv<uint8_t>(photo, device);
      time(state, [&] { cannyEdges(input, options); });
      const cv::Mat table =
          (cv::Mat_<double>(5, 5) << 2, 4, 5, 4, 2, 4, 9, 12, 9, 4, 5, 12, 15, 12, 5, 4, 9, 12, 9, 4, 2, 4, 5, 4, 2);
      cv::Mat smooth;
      cv::Mat expected;
      cv::filter2D(photo, smooth, -1, table / 159, {-1, -1}, 0, cv::BORDER_REPLICATE);
      cv::Canny(smooth, expected, options.low, options.high, 3, true);
      const cv::Mat ours = toOpenCv(cannyEdges(input, options));
      state.counters["edge_percent"] = 100.0 * cv::countNonZero(ours) / static_cast<double>(ours.total());
      state.counters["near_opencv"] = percentWithinAPixel(ours, expected);
      state.counters["opencv_near"] = percentWithinAPixel(expected, ours);
    });
  }
}

}  // namespace

void addFilters(const Path& data) {
  for (const cv::Size size : {cv::Size(1280, 960), cv::Size(3936, 3936)}) {
    const std::string suffix = fmt::format("/{}x{}", size.width, size.height);
    addBlurs(data, size, suffix);
    addHarris(data, size, suffix);
    addCanny(data, size, suffix);
  }
}

}  // namespace resurface::bench

// SURF beside OpenCV's SIFT, and Wu and Feng's comparison of ways to run it on 30 images.
#include "features/keypoints/surf.h"

#include <fmt/core.h>

#include <opencv2/features2d.hpp>

#include "features/keypoints/detect.h"
#include "tools/bench/bench.h"

namespace resurface::bench {
namespace {

constexpr int kFeatures = 2000;

struct Way {
  const char* name;
  Device device;
  bool threaded;
  bool acrossImages;
};

template <class Detect>
void addThirtyImages(const Path& data, cv::Size size, const Way& way, const Detect& detect) {
  add(fmt::format("thirty/{}/{}x{}", way.name, size.width, size.height), [=](benchmark::State& state) {
    std::vector<Image<uint8_t>> images;
    std::vector<Features> serial;
    const int threads = gpu::threadCount();
    gpu::setThreadCount(1);
    for (int i = 0; i < 30; ++i) {
      cv::Mat photo = greyPhoto(data, i, size.width, size.height);
      if (i >= 11) cv::flip(photo, photo, i / 22);
      serial.push_back(detect(images.emplace_back(fromOpenCv<uint8_t>(photo, Device::Cpu))));
    }
    gpu::setThreadCount(way.threaded ? threads : 1);
    std::vector<Features> found(images.size());
    const auto detectOne = [&](size_t i) {
      found[i] = way.device == Device::Cpu ? detect(images[i]) : detect(images[i].copyTo(way.device));
    };
    time(state, [&] {
      if (way.acrossImages) return gpu::forEachTask(images.size(), detectOne);
      for (size_t i = 0; i < images.size(); ++i) detectOne(i);
    });
    gpu::setThreadCount(threads);
    const bool identical = std::ranges::equal(found, serial, [](const Features& a, const Features& b) {
      return bytesOf(std::span(a.keypoints)) == bytesOf(std::span(b.keypoints)) && a.descriptors == b.descriptors;
    });
    if (!identical) state.SkipWithError("the features differ from the serial ones");
  });
}

}  // namespace

void addSurf(const Path& data) {
  add("features/opencv_sift/1280x960", [=](benchmark::State& state) {
    const cv::Mat photo = greyPhoto(data, 5, 1280, 960);
    std::vector<cv::KeyPoint> keypoints;
    cv::Mat descriptors;
    time(state, [&] { cv::SIFT::create(kFeatures)->detectAndCompute(photo, cv::noArray(), keypoints, descriptors); });
    state.counters["features"] = static_cast<double>(keypoints.size());
  });
  if constexpr (kHasSurf) {
    const auto detect = [](const auto& grey) { return detectSurf(grey, kFeatures); };
    for (const Device device : devices()) {
      add(fmt::format("features/surf_{}/1280x960", gpu::nameOf(device)), [=](benchmark::State& state) {
        const Image<uint8_t> photo = fromOpenCv<uint8_t>(greyPhoto(data, 5, 1280, 960), device);
        time(state, [&] { detect(photo); });
        state.counters["features"] = static_cast<double>(detect(photo).keypoints.size());
      });
    }
    for (const cv::Size size : {cv::Size(640, 480), cv::Size(1400, 1300)}) {
      for (const Way& way : {Way{"serial", Device::Cpu, false, false},
                             {"openmp_within", Device::Cpu, true, false},
                             {"openmp_across", Device::Cpu, true, true},
                             {"cuda", Device::Cuda, false, false},
                             {"cuda_and_openmp", Device::Cuda, true, true}}) {
        if (way.device == Device::Cpu || devices().size() > 1) addThirtyImages(data, size, way, detect);
      }
    }
  }
}

}  // namespace resurface::bench

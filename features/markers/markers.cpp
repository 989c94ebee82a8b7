#include "features/markers/markers.h"

#include <algorithm>

#include "features/filters/grey.h"
#include "features/markers/marker_corners.h"
#include "features/markers/opencv_aruco.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

struct MarkerFamily {
  const char* name;
  int dictionary;
};

// Each of OpenCV's smaller ArUco dictionaries is the start of the largest of its size.
constexpr std::array<MarkerFamily, 9> kFamilies{{{"ArUco 4x4", cv::aruco::DICT_4X4_1000},
                                                 {"ArUco 5x5", cv::aruco::DICT_5X5_1000},
                                                 {"ArUco 6x6", cv::aruco::DICT_6X6_1000},
                                                 {"ArUco 7x7", cv::aruco::DICT_7X7_1000},
                                                 {"original ArUco", cv::aruco::DICT_ARUCO_ORIGINAL},
                                                 {"AprilTag 36h11", cv::aruco::DICT_APRILTAG_36h11},
                                                 {"AprilTag 36h10", cv::aruco::DICT_APRILTAG_36h10},
                                                 {"AprilTag 25h9", cv::aruco::DICT_APRILTAG_25h9},
                                                 {"AprilTag 16h5", cv::aruco::DICT_APRILTAG_16h5}}};

std::vector<Marker> markersIn(const Image<Rgb>& photo, const MarkerFamily& family) {
  constexpr int kLongestSide = 2000;  // the detector's thresholds are in pixels, and suit about this size
  const Image<uint8_t> grey = toGrey(photo);
  Image<uint8_t> small = grey.copyTo(Device::Cpu);
  double shrink = 1;
  for (; greater(small.width, small.height) > kLongestSide; shrink *= 2) small = halve(small);
  const ArucoDictionary dictionary(family.dictionary);
  std::vector<std::vector<cv::Point2f>> quads;
  std::vector<int> ids;
  dictionary.detect(cv::Mat(small.height, small.width, CV_8UC1, small.pixels.data()), quads, ids);
  std::vector<Marker> markers;
  for (size_t i = 0; i < ids.size(); ++i) {
    Quad rough;
    for (int k = 0; k < 4; ++k) rough[k] = Vec2d{quads[i][k].x + 0.5, quads[i][k].y + 0.5} * shrink - Vec2d{0.5, 0.5};
    const std::optional<Quad> corners = refineCorners(grey, rough, dictionary.markerSize() + 2);
    if (corners && std::ranges::count(ids, ids[i]) == 1) markers.push_back({ids[i], *corners});
  }
  std::ranges::sort(markers, {}, &Marker::id);
  return markers;
}

}  // namespace

MarkerSet findMarkers(const Photos& photos) {
  // The samples are spread over the set, and the search ends at the first that shows markers.
  constexpr size_t kSamples = 12;
  constexpr size_t kEnough = 4;
  std::array<size_t, kFamilies.size()> counts{};
  for (size_t k = 0; k < kSamples && std::ranges::max(counts) < kEnough; ++k) {
    const HeldPhoto photo = photos[k * 5 % kSamples * photos.size() / kSamples];
    gpu::forEachTask(counts.size(), [&](size_t i) { counts[i] += markersIn(*photo.pixels, kFamilies[i]).size(); });
  }
  MarkerSet set{{}, std::vector<std::vector<Marker>>(photos.size())};
  if (std::ranges::max(counts) == 0) return set;
  const MarkerFamily& family = kFamilies[std::ranges::max_element(counts) - counts.begin()];
  set.dictionary = family.name;
  gpu::forEachTask(photos.size(), [&](size_t i) { set.photos[i] = markersIn(*photos[i].pixels, family); });
  return set;
}

Image<uint8_t> drawMarker(int id) {
  constexpr int kCells = 7;
  Image<uint8_t> cells(Device::Cpu, kCells, kCells);
  cv::Mat target(kCells, kCells, CV_8UC1, cells.pixels.data());
  ArucoDictionary(cv::aruco::DICT_5X5_1000).draw(id, kCells, target);
  return cells;
}

}  // namespace resurface

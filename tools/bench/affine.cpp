// Matches on Mikolajczyk's sets, image 1 to 3, as `resurface tool match` makes them and as OpenCV's SIFT does.
#include <fmt/core.h>

#include <opencv2/features2d.hpp>
#include <opencv2/imgcodecs.hpp>

#include "datasets/io/word_reader.h"
#include "datasets/photos/picture_file.h"
#include "features/keypoints/detect.h"
#include "matching/descriptors/descriptor_matching.h"
#include "tools/bench/bench.h"

namespace resurface::bench {
namespace {

constexpr int kAffineFeatures = 4000;
constexpr double kRatio = 0.8;
constexpr double kTolerance = 3;

struct Outcome {
  std::array<std::vector<Vec2d>, 2> points;
  std::vector<Match> matches;
};

Outcome matchOurs(const std::array<Path, 2>& files, const std::string& kind) {
  const std::array photos{readPhoto(files[0]), readPhoto(files[1])};
  const std::vector<Features> features = detectFeatures(Device::Cpu, photos, {kind, kAffineFeatures});
  Outcome outcome{{}, matchDescriptors({Device::Cpu, features[0]}, {Device::Cpu, features[1]}, {kRatio, 2, {}})};
  for (int i = 0; i < 2; ++i) {
    for (const Keypoint& keypoint : features[i].keypoints) outcome.points[i].push_back(keypoint.position.as<double>());
  }
  return outcome;
}

Outcome matchOpenCv(const std::array<Path, 2>& files) {
  Outcome outcome;
  std::array<cv::Mat, 2> descriptors;
  for (int i = 0; i < 2; ++i) {
    std::vector<cv::KeyPoint> keypoints;
    cv::SIFT::create(kAffineFeatures)
        ->detectAndCompute(cv::imread(files[i], cv::IMREAD_GRAYSCALE), cv::noArray(), keypoints, descriptors[i]);
    for (const cv::KeyPoint& keypoint : keypoints) outcome.points[i].push_back({keypoint.pt.x, keypoint.pt.y});
  }
  std::vector<std::vector<cv::DMatch>> nearest;
  cv::BFMatcher().knnMatch(descriptors[0], descriptors[1], nearest, 2);
  for (const std::vector<cv::DMatch>& two : nearest) {
    if (two[0].distance < kRatio * two[1].distance)
      outcome.matches.push_back({static_cast<uint32_t>(two[0].queryIdx), static_cast<uint32_t>(two[0].trainIdx)});
  }
  return outcome;
}

// Repeatability: of the first image's points that land in the second, the share with a point that near.
void score(benchmark::State& state, const Outcome& outcome, const Mat3d& homography, cv::Size size) {
  const auto carried = [&](const Vec2d& point) {
    const Vec3d image = homography * homogeneous(point);
    return Vec2d{image.x / image.z, image.y / image.z};
  };
  double correct = 0;
  for (const Match& match : outcome.matches)
    correct += norm(carried(outcome.points[0][match.first]) - outcome.points[1][match.second]) < kTolerance ? 1 : 0;
  double visible = 0;
  double repeated = 0;
  for (const Vec2d& point : outcome.points[0]) {
    const Vec2d there = carried(point);
    if (there.x < 0 || there.y < 0 || there.x > size.width - 1 || there.y > size.height - 1) continue;
    ++visible;
    repeated +=
        std::ranges::any_of(outcome.points[1], [&](const Vec2d& other) { return norm(other - there) < kTolerance; })
            ? 1
            : 0;
  }
  state.counters["correct"] = correct;
  state.counters["correct_percent"] = 100 * correct / static_cast<double>(outcome.matches.size());
  state.counters["repeatability"] = 100 * repeated / visible;
}

}  // namespace

void addAffine(const Path& data) {
  for (const char* set : {"graf", "boat", "leuven"}) {
    const Path folder = data / "affine" / set;
    for (const std::string kind : {"opencv_sift", "surf", "sift"}) {
      if (!std::filesystem::exists(folder) || (kind == "surf" && !kHasSurf)) continue;
      add(fmt::format("affine/{}/{}", set, kind), [=](benchmark::State& state) {
        const std::array files{folder / "img1.png", folder / "img3.png"};
        Outcome outcome;
        time(state, [&] { outcome = kind == "opencv_sift" ? matchOpenCv(files) : matchOurs(files, kind); });
        score(state, outcome, WordReader(folder / "H1to3p", "a 3x3 matrix").matrix(), cv::imread(files[1]).size());
      });
    }
  }
}

}  // namespace resurface::bench

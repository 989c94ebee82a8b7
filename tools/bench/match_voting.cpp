// Voting on matches beside RANSAC, on pairs of photos one to four steps apart whose true cameras are known.
#include "matching/descriptors/match_voting.h"

#include <fmt/core.h>

#include <numeric>

#include "datasets/io/word_reader.h"
#include "datasets/photos/picture_file.h"
#include "features/keypoints/detect.h"
#include "matching/descriptors/descriptor_matching.h"
#include "tools/bench/bench.h"

namespace resurface::bench {
namespace {

constexpr double kMaxError = 2;  // pixels, of the estimates and of the truth

struct MatchedPair {
  std::vector<Correspondence> matches;
  std::vector<Correspondence> trueMatches;
};

Camera trueCamera(const Path& file) {
  WordReader reader(file, "a camera");
  const Mat3d k = reader.matrix();
  reader.vector();
  const Mat3d left = k * reader.matrix().transposed();
  return splitProjection(left, -(left * reader.vector())).value().camera;
}

// Those with at least 30 true matches.
std::vector<MatchedPair> matchedPairs(const Path& set, double ratio) {
  std::vector<Image<Rgb>> photos;
  std::vector<Camera> cameras;
  for (Path file; exists(file = set / fmt::format("images/{:04}.jpg", photos.size()));) {
    photos.push_back(readPhoto(file));
    cameras.push_back(trueCamera(set / "truth" / (file.filename().string() + ".camera")));
  }
  const std::vector<Features> features = detectFeatures(Device::Cpu, photos, {});
  std::vector<MatchedPair> pairs;
  for (size_t a = 0; a < photos.size(); ++a) {
    for (size_t b = a + 1; b <= a + 4 && b < photos.size(); ++b) {
      const Mat3d truth = fundamentalBetween(cameras[a], cameras[b]);
      MatchedPair pair;
      for (const Match& match :
           matchDescriptors({Device::Cpu, features[a]}, {Device::Cpu, features[b]}, {ratio, 2, {}})) {
        const Correspondence pixels{features[a].keypoints[match.first].position.as<double>(),
                                    features[b].keypoints[match.second].position.as<double>()};
        pair.matches.push_back(pixels);
        if (epipolarResidual(truth, pixels).sampsonSquared() < square(kMaxError)) pair.trueMatches.push_back(pixels);
      }
      if (pair.trueMatches.size() >= 30) pairs.push_back(std::move(pair));
    }
  }
  return pairs;
}

// The share of the true matches that fit the estimate.
double recallOf(const MatchedPair& pair, const std::string& method) {
  std::vector<Correspondence> matches;
  if (method.starts_with("4d")) {
    for (const uint32_t i : voteForSmoothMatches(Device::Cpu, pair.matches)) matches.push_back(pair.matches[i]);
  } else {
    matches = pair.matches;
  }
  const auto found = method.ends_with("8d") ? voteForFundamental(Device::Cpu, matches, kMaxError)
                                            : estimateFundamental(matches, {kMaxError, 30, 2000});
  const auto fitting = std::ranges::count_if(pair.trueMatches, [&](const Correspondence& match) {
    return found && epipolarResidual(found->model, match).sampsonSquared() < square(kMaxError);
  });
  return static_cast<double>(fitting) / static_cast<double>(pair.trueMatches.size());
}

}  // namespace

void addMatchVoting(const Path& data) {
  for (const char* set : {"fountain-P11", "castle-P19"}) {
    if (!exists(data / set / "truth")) continue;
    for (const double ratio : {0.8, 1.0}) {
      auto pairs = std::make_shared<std::vector<MatchedPair>>();
      for (const std::string method : {"ransac", "4d_ransac", "8d", "4d_8d"}) {
        add(fmt::format("match_voting/{}/ratio_{}/{}", set, ratio, method), [=](benchmark::State& state) {
          if (pairs->empty()) *pairs = matchedPairs(data / set, ratio);
          std::vector<double> recalls(pairs->size());
          time(state, [&] {
            gpu::forEachTask(recalls.size(), [&](size_t i) { recalls[i] = recallOf((*pairs)[i], method); });
          });
          state.counters["pairs"] = static_cast<double>(recalls.size());
          state.counters["solved"] =
              static_cast<double>(std::ranges::count_if(recalls, [](double recall) { return recall > 0.9; }));
          state.counters["recall_percent"] =
              100 * std::accumulate(recalls.begin(), recalls.end(), 0.0) / static_cast<double>(recalls.size());
        });
      }
    }
  }
}

}  // namespace resurface::bench

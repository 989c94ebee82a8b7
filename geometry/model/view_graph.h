// Which photos see the same features.
#pragma once

#include <vector>

#include "geometry/model/sparse_model.h"
#include "geometry/solvers/fundamental.h"

namespace resurface {

// Indices of a feature in each of two photos.
struct Match {
  uint32_t first;
  uint32_t second;

  auto operator<=>(const Match&) const = default;
};

struct ViewPair {
  uint32_t first = 0;  // photos; first < second
  uint32_t second = 0;
  Mat3d fundamental{};             // for a wide lens that was known when matching, see epipolar_points.h
  std::vector<Match> matches;      // found without geometry, then verified
  std::vector<Match> bandMatches;  // the further ones found along epipolar lines
};

struct ViewGraph {
  std::vector<std::vector<Observation>> features;  // per photo
  std::vector<ViewPair> pairs;

  [[nodiscard]] Correspondence pixelsOf(const ViewPair& pair, const Match& match) const {
    return {features[pair.first][match.first].pixel.as<double>(),
            features[pair.second][match.second].pixel.as<double>()};
  }
};

}  // namespace resurface

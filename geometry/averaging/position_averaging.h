// Position (translation) averaging: camera centres c from c[second] - c[first] = length * direction, by IRLS.
// Directions alone cannot space cameras along a line, so each baseline first gets a length from the depths of features
// that it shares with others (Cui and Tan 2015).
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "gpu/base/linear.h"

namespace resurface {

struct FeatureDepth {
  uint32_t feature;
  double logDepth;  // for a baseline of length 1
};

struct Baseline {
  std::array<uint32_t, 2> photos;
  Vec3d direction;  // from the first centre to the second, in the world, of unit length
  double weight;
  std::array<std::vector<FeatureDepth>, 2> depths;  // in each photo, by ascending feature
};

// Centres for the largest group whose baselines' lengths can be compared; none for the rest. The gauge, a translation
// and a scale, is arbitrary.
std::vector<std::optional<Vec3d>> averagePositions(size_t photoCount, std::span<const Baseline> baselines);

}  // namespace resurface

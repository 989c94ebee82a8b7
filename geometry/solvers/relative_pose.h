#pragma once

#include "geometry/solvers/fundamental.h"

namespace resurface {

// A point x of the first camera's frame is rotation * x + translation in the second's; the translation has length 1.
struct RelativePose {
  Mat3d rotation = Mat3d::identity();
  Vec3d translation{1, 0, 0};

  [[nodiscard]] Mat3d essential() const { return crossMatrix(translation) * rotation; }
};

// Where the two rays of a pair, given on the planes z = 1, pass closest.
struct PairDepths {
  double first;
  double second;
  double sineSquared;  // of the angle between the rays
};
PairDepths depthsOf(const RelativePose& pose, const Correspondence& pair);

// Five-point RANSAC on pairs on the planes z = 1. Inliers lie in front of both cameras, or too far away to tell.
std::optional<Consensus<RelativePose>> estimateRelativePose(std::span<const Correspondence> pairs,
                                                            const RansacOptions& options);

}  // namespace resurface

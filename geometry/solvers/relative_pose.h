// The pose of one calibrated camera relative to another, from the bearings of points that both see.
#pragma once

#include "geometry/solvers/fundamental.h"

namespace resurface {

// A point x of the first camera's frame is rotation * x + translation in the second's; the translation has length 1.
struct RelativePose {
  Mat3d rotation = Mat3d::identity();
  Vec3d translation{1, 0, 0};

  [[nodiscard]] Mat3d essential() const { return crossMatrix(translation) * rotation; }
};

struct BearingPair {
  Bearing first, second;
};

// With the gradient taken on the tangent planes, so that Sampson's distance suits any lens.
EpipolarResidual essentialResidual(const Mat3d& essential, const BearingPair& pair);

// Where the two rays of a pair pass closest, in lengths of their directions.
struct PairDepths {
  double first;
  double second;
  double sineSquared;  // of the angle between the rays
};
PairDepths triangulateDepths(const RelativePose& pose, const Vec3d& first, const Vec3d& second);

// Five-point RANSAC. Inliers pass the cheirality test, or lie too far away for it to tell.
std::optional<RansacResult<RelativePose>> estimateTwoViewPose(std::span<const BearingPair> pairs,
                                                              const RansacOptions& options);

}  // namespace resurface

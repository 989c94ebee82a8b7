// Epipolar geometry: second^T F first = 0. Hartley and Zisserman, "Multiple View Geometry", chapter 11.
#pragma once

#include "geometry/camera/camera.h"
#include "geometry/solvers/ransac.h"

namespace resurface {

struct Correspondence {
  Vec2d first;
  Vec2d second;
};

// The epipolar residual, and the squared length of its gradient over the four coordinates.
struct EpipolarResidual {
  double value;
  double gradientSquared;

  // To first order, the squared distance to a pair that fits exactly.
  [[nodiscard]] double sampsonSquared() const { return value * value / gradientSquared; }
};

inline EpipolarResidual epipolarResidual(const Mat3d& f, const Correspondence& pair) {
  const Vec3d lineInSecond = f * homogeneous(pair.first);
  const Vec3d lineInFirst = f.x * pair.second.x + f.y * pair.second.y + f.z;
  return {dot(lineInSecond, homogeneous(pair.second)),
          square(lineInSecond.x) + square(lineInSecond.y) + square(lineInFirst.x) + square(lineInFirst.y)};
}

// The coefficients of F's entries in the pair's epipolar equation.
inline Mat3d epipolarEquation(const Correspondence& pair) {
  return outer(homogeneous(pair.second), homogeneous(pair.first));
}

// Pairs centred and scaled for conditioning. One scale serves both photos, so distances keep their meaning.
struct ConditionedPairs {
  explicit ConditionedPairs(std::span<const Correspondence> pixels);

  // A fundamental matrix of these pairs, for the pixels that they came from.
  [[nodiscard]] Mat3d forPixels(const Mat3d& fundamental) const;

  std::vector<Correspondence> pairs;
  Correspondence mean{};
  double scale = 1;
};

// The eight-point fit, weighted by `model` so that it minimises Sampson's distance, then brought to rank 2.
Mat3d refineFundamental(const Mat3d& model, std::span<const Correspondence> inliers);

// Seven-point RANSAC; the threshold is on Sampson's distance.
std::optional<Consensus<Mat3d>> estimateFundamental(std::span<const Correspondence> pairs, RansacOptions options);

// For pixels without distortion.
Mat3d fundamentalBetween(const Camera& first, const Camera& second);

}  // namespace resurface

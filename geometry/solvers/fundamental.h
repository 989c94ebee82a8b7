// Epipolar geometry: second^T F first = 0. Hartley and Zisserman, "Multiple View Geometry", chapter 11.
#pragma once

#include "geometry/camera/camera.h"
#include "geometry/solvers/ransac.h"

namespace resurface {

struct Correspondence {
  Vec2d first;
  Vec2d second;
};

// The algebraic residual second^T F first, and the squared norm of its gradient over the four coordinates.
struct EpipolarResidual {
  double value;
  double gradientSquared;

  // The squared Sampson distance: to first order, the squared distance to a pair that fits exactly.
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

// Hartley normalisation: the pairs, centred and scaled. One scale serves both photos, so distances keep their meaning.
struct NormalisedPairs {
  explicit NormalisedPairs(std::span<const Correspondence> pixels);

  // Denormalises a fundamental matrix of these pairs, so that it holds for the original pixels.
  [[nodiscard]] Mat3d forPixels(const Mat3d& fundamental) const;

  std::vector<Correspondence> pairs;
  Correspondence mean{};
  double scale = 1;
};

// One IRLS step on the Sampson distance: the eight-point fit with weights from `model`, projected to rank 2.
Mat3d refineFundamental(const Mat3d& model, std::span<const Correspondence> inliers);

// LO-RANSAC with the seven-point solver. The threshold is on the Sampson distance.
std::optional<RansacResult<Mat3d>> estimateFundamental(std::span<const Correspondence> pairs, RansacOptions options);

// The fundamental matrix of two known cameras. It holds for undistorted pixels.
Mat3d fundamentalBetween(const Camera& first, const Camera& second);

}  // namespace resurface

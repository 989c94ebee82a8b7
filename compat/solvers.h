// The pose solvers as release fd99df0 offered them, for points on the plane z = 1. New programs give bearings.
#pragma once

#include "geometry/solvers/five_point.h"
#include "geometry/solvers/relative_pose.h"
#include "geometry/solvers/resection.h"

namespace resurface {

struct PointSighting {
  Vec3d world;
  Vec2d onPlane;
};

inline std::optional<RansacResult<Pose>> estimatePose(std::span<const PointSighting> sightings,
                                                      const RansacOptions& options) {
  std::vector<PointBearing> observations;
  for (const auto& [world, onPlane] : sightings) observations.push_back({world, {homogeneous(onPlane)}});
  return estimateAbsolutePose(observations, options);
}

inline std::vector<Mat3d> solveFivePoint(std::span<const Correspondence> pairs) {
  std::array<Mat3d, 5> equations{};
  std::ranges::transform(pairs.first(5), equations.begin(), epipolarEquation);
  return essentialsFrom(equations);
}

inline PairDepths depthsOf(const RelativePose& pose, const Correspondence& pair) {
  return triangulateDepths(pose, homogeneous(pair.first), homogeneous(pair.second));
}

inline std::optional<RansacResult<RelativePose>> estimateRelativePose(std::span<const Correspondence> pairs,
                                                                      const RansacOptions& options) {
  std::vector<BearingPair> bearings;
  for (const auto& [first, second] : pairs) bearings.push_back({{homogeneous(first)}, {homogeneous(second)}});
  return estimateTwoViewPose(bearings, options);
}

}  // namespace resurface

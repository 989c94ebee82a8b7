// Outlier rejection among matches by tensor voting, as an aid or an alternative to RANSAC.
#pragma once

#include "geometry/solvers/fundamental.h"
#include "gpu/launch/device.h"

namespace resurface {

// The matches of a surface lie on a two-dimensional sheet in the space of (x1, y1, x2, y2), however the scene moves
// (Nicolescu and Medioni, "Layered 4D Representation and Voting for Grouping from Motion", 2003).
// Returns the indices of the matches on such a sheet, ascending.
std::vector<uint32_t> voteForSmoothMatches(Device device, std::span<const Correspondence> pairs);

// The coefficients of a rigid scene's epipolar equations lie in one hyperplane in eight dimensions, whose normal is
// the fundamental matrix (Tang, Medioni and Lee, "N-Dimensional Tensor Voting and Application to Epipolar Geometry
// Estimation", 2001). No samples are drawn. `threshold` is on the Sampson distance, in pixels.
std::optional<RansacResult<Mat3d>> voteForFundamental(Device device, std::span<const Correspondence> pairs,
                                                      double threshold);

}  // namespace resurface

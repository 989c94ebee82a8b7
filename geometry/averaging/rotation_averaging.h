// World-to-camera rotations from relative ones, by reweighted steps in the tangent space (Chatterjee and Govindu
// 2013), started from a spanning tree of the edges that close the most loops.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "gpu/base/linear.h"

namespace resurface {

// rotation = R[second] R[first]^T
struct RelativeRotation {
  uint32_t first;
  uint32_t second;
  Mat3d rotation;
  double weight;
};

// Rotations for the largest connected group of photos; none for the rest.
std::vector<std::optional<Mat3d>> averageRotations(size_t photoCount, std::span<const RelativeRotation> edges);

}  // namespace resurface

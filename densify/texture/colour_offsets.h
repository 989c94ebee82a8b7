// The least-squares problem of seam levelling.
#pragma once

#include <span>
#include <vector>

#include "gpu/base/linear.h"

namespace resurface {

// One weighted equation: x[first] - x[second] = difference.
struct OffsetConstraint {
  uint32_t first, second;
  float weight;
  Vec3f difference;
};

// Solves the damped normal equations of `count` colours by conjugate gradients, on all threads.
std::vector<Vec3f> solveOffsets(std::span<const OffsetConstraint> constraints, size_t count);

}  // namespace resurface

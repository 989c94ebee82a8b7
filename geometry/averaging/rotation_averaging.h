// Rotation averaging: world-to-camera rotations R from measurements of R[second] R[first]^T, by IRLS in the tangent
// space (Chatterjee and Govindu 2013). It starts from a spanning tree of the edges with the best loop consistency.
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

// Which edges count most. A symmetric subject gives false edges that close loops as well as true ones do, and may
// outnumber them. The order of shooting, where there is one, does not fold in that way.
enum class TrustIn { Loops, Sequence };

// Rotations for the largest connected group of photos; none for the rest. The gauge, a common rotation, is arbitrary.
std::vector<std::optional<Mat3d>> averageRotations(size_t photoCount, std::span<const RelativeRotation> edges,
                                                   TrustIn trust = TrustIn::Loops);

}  // namespace resurface

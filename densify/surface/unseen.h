// How much of a solid is a guess: the surface that no photo looks at.
#pragma once

#include <span>

#include "densify/depth/depth_map.h"
#include "geometry/model/mesh.h"

namespace resurface {

struct UnseenSurface {
  double share = 0;   // of the area
  Vec3d direction{};  // the mean of its normals, which is short unless they agree
};

// A face is seen if it is unoccluded in a camera's frame, and turned less than 80 degrees from it. Faces on or below
// the height `floor` are a base that no photo could see, and do not count at all.
UnseenSurface findUnseenSurface(const HostMesh& mesh, std::span<const Pinhole> cameras, float floor);

}  // namespace resurface

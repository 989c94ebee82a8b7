// A pass is the photos taken while the object lay one way on its support.
#pragma once

#include "geometry/frame/world_frame.h"
#include "geometry/subject/stand.h"

namespace resurface {

struct Pass {
  std::vector<uint32_t> photos;  // ascending
  Stand stand;
};

// Divides the registered photos, in the order of each pass's first. Where the object has placed the cameras, each pass
// has a support of its own. Where the support has, photos from nearly one place share no point of the object.
std::vector<Pass> findPasses(const SparseModel& model);

// Whether two passes cannot be of one still scene, as the floor and a wall of a room can.
bool showsTurning(const SparseModel& model, const Pass& first, const Pass& second);

// The motion that makes the support z = 0, and puts the object's points over the origin. Without a support, z stays
// up, and the lowest points come to lie at 0.
Similarity centringOn(const Stand& stand, std::span<const Vec3d> points);

}  // namespace resurface

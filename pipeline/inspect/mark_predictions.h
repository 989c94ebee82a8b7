// Where a point that the user has marked in some photos lies in the others.
#pragma once

#include <map>

#include "geometry/model/sparse_model.h"

namespace resurface {

// By photo, the pixel at which the point of these marks projects, if it is in the frame or the photo has a mark. One
// mark alone takes its distance from the nearest tie point.
std::map<uint32_t, Vec2d> predictMarks(const SparseModel& model, Track marks);

}  // namespace resurface

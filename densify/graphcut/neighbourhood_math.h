// The numbering of a 3x3x3 neighbourhood, which lattices and the octree share.
#pragma once

#include "gpu/base/linear.h"

namespace resurface::kernels {

// The 27 positions of a 3x3x3 block are called slots, and are numbered with x running fastest.
inline constexpr int kMiddleSlot = 13;

// Returns a slot's offset from the middle, from -1 to 1 on each axis.
RS_SHARED constexpr Vec3i neighbourOffset(int slot) { return {slot % 3 - 1, slot / 3 % 3 - 1, slot / 9 - 1}; }

}  // namespace resurface::kernels

#pragma once

#include "geometry/camera.h"
#include "gpu/image.h"

namespace resurface {

// The camera without distortion and with its longer side at most `maxSize`. It shrinks by a whole factor,
// which is sharper, where that costs under a tenth of the size.
Intrinsics denseIntrinsics(const Intrinsics& lens, int maxSize);

// The photo as `target`, which has no distortion, would have taken it.
Image<Rgba> undistort(const Image<Rgb>& photo, const Intrinsics& lens, const Intrinsics& target);

// Grey levels times 256, which keeps the faint detail of coarse levels. Each level is half the one before,
// rounded down; its pixel x lies at 2x + 0.5 there.
std::vector<Image<uint16_t>> greyPyramid(const Image<Rgba>& colour, int levels);

Intrinsics atPyramidLevel(const Intrinsics& intrinsics, int level);

}  // namespace resurface

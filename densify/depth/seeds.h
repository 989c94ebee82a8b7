// More seeds for depth, as PMVS finds its first patches (Furukawa and Ponce 2010): Harris corners and
// difference-of-Gaussian blobs are paired along epipolar lines, and kept if their NCC is high.
#pragma once

#include <array>
#include <span>

#include "geometry/camera/camera.h"
#include "gpu/memory/image.h"

namespace resurface {

struct SeedView {
  Camera camera;
  Image<float> grey;                         // on the host
  std::array<std::vector<Vec2d>, 2> points;  // corners, then blobs: the strongest of each kind in each cell of a grid
};

inline size_t weightOf(const SeedView& view) { return view.grey.pixels.bytes(); }

// `grey` is a level of greyPyramid. The filters run on its device.
SeedView findSeedPoints(const Camera& camera, const Image<uint16_t>& grey);

// Triangulates those of `reference`'s points that NCC confirms in two of `others`, or in the only one.
std::vector<Vec3d> matchSeedPoints(const SeedView& reference, std::span<const SeedView* const> others);

}  // namespace resurface

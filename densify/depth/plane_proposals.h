// Regions of weak texture in a coarse image, and the planes that their agreed depths suggest.
#pragma once

#include "densify/depth/weak_texture_math.h"

namespace resurface {

struct CellRegion {
  std::vector<Vec2<int>> cells;
  // Those with an agreed depth, away from the rim: an outline's depth spills over onto the plain background behind it.
  std::vector<Vec2<int>> witnesses;
  size_t agreedCount = 0;
  size_t innerCount = 0;  // of the cells that are far from the rim
};

// Canny's, at the low thresholds that part regions. `cells` is on the host.
Image<uint8_t> edgesAmong(const Image<kernels::CoarseCell>& cells);

// The large connected areas where the structure tensor is small, parted by Canny's edges. `cells` is on the host.
// Black and white cells are left out: a backdrop or a burnt-out sky looks alike at any depth.
std::vector<CellRegion> findWeakRegions(const Image<kernels::CoarseCell>& cells);

// The same with black and white, down to any size.
std::vector<CellRegion> findPlainRegions(const Image<kernels::CoarseCell>& cells, size_t leastCells);

struct PlaneProposal {
  kernels::Plane<float> plane;  // over cells, at cell (0, 0)
  Vec2d centre;                 // of the cells that support it
  Mat3d precision;              // the inverse of their covariance, in its top left

  [[nodiscard]] float inverseDepthAt(Vec2<int> cell) const {
    return plane.movedBy(static_cast<float>(cell.x), static_cast<float>(cell.y)).inverseDepth;
  }
  // How far it is extrapolated there, in standard deviations of its support.
  [[nodiscard]] double reachAt(Vec2<int> cell) const {
    const Vec3d offset{cell.x - centre.x, cell.y - centre.y, 0};
    return std::sqrt(dot(offset, precision * offset));
  }
};

// The best supported first. `tolerance` is of inverse depth.
std::vector<PlaneProposal> proposePlanes(const Image<kernels::CoarseCell>& cells, const CellRegion& region,
                                         double tolerance);

}  // namespace resurface

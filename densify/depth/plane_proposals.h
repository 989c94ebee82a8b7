// Finds regions of weak texture in a coarse image, and fits planes to their agreed depths by sequential RANSAC.
#pragma once

#include "densify/depth/weak_texture_math.h"

namespace resurface {

struct CellRegion {
  std::vector<Vec2<int>> cells;
  // The cells with an agreed depth that lie away from the boundary. Near the boundary, an outline's depth spills over
  // onto the plain background behind it.
  std::vector<Vec2<int>> witnesses;
  size_t agreedCount = 0;  // cells with an agreed depth, wherever they lie
  size_t innerCount = 0;   // cells that are far from the boundary
};

// Returns the chessboard distance to the nearest cell that is 0, up to 255, by one scan each way. Both are on the host.
Image<uint8_t> distancesFromBoundary(const Image<uint8_t>& region);

// Returns Canny's edges, at thresholds low enough to part plain regions. `cells` is on the host.
Image<uint8_t> edgesAmong(const Image<kernels::CoarseCell>& cells);

// Returns 1 where the structure tensor is small, except on Canny's edges. `cells` is on the host.
Image<uint8_t> plainAmong(const Image<kernels::CoarseCell>& cells);

// The connected areas of `plain` cells, down to `minCells`.
std::vector<CellRegion> regionsOf(const Image<kernels::CoarseCell>& cells, const Image<uint8_t>& plain,
                                  size_t minCells);

// The large ones, without black and white cells: a background or a burnt-out sky looks alike at any depth.
std::vector<CellRegion> findWeakRegions(const Image<kernels::CoarseCell>& cells, const Image<uint8_t>& plain);

struct PlaneProposal {
  kernels::Plane<float> plane;  // over cells, at cell (0, 0)
  Vec2d centre;                 // of the cells that support it
  Mat3d precision;              // the inverse of their covariance, in its top left

  [[nodiscard]] float inverseDepthAt(Vec2<int> cell) const {
    return plane.movedBy(static_cast<float>(cell.x), static_cast<float>(cell.y)).inverseDepth;
  }
  // Returns the Mahalanobis distance of a cell from the plane's inliers, which says how far the plane is extrapolated.
  [[nodiscard]] double reachAt(Vec2<int> cell) const {
    const Vec3d offset{cell.x - centre.x, cell.y - centre.y, 0};
    return std::sqrt(dot(offset, precision * offset));
  }
};

// Returns the planes with the most inliers first. `tolerance` is in inverse depth.
std::vector<PlaneProposal> proposePlanes(const Image<kernels::CoarseCell>& cells, const CellRegion& region,
                                         double tolerance);

}  // namespace resurface

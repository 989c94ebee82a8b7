// The 2:1 balanced octree that the surface is found on: a narrow band of fine cells around the points, each as wide as
// a few pixel footprints there, and ever coarser cells that fill the rest of space.
#pragma once

#include "densify/surface/octree_math.h"
#include "geometry/voting/morton_order.h"

namespace resurface {

struct Octree {
  Cube cube{};
  Buffer<uint64_t> brickKeys;
  Buffer<int32_t> children;
  Buffer<int32_t> parents;  // per brick: the cell that it divides
  Buffer<int32_t> around;
  std::vector<gpu::IndexRange> levels;  // the bricks of each level, from the root

  [[nodiscard]] Device device() const { return brickKeys.device(); }
  [[nodiscard]] size_t cellCount() const { return children.size(); }
  [[nodiscard]] kernels::OctreeView view() const { return {cube, brickKeys.data(), children.data(), around.data()}; }
};

// Every point's cell, and the 26 around it, is less than twice `footprints` of its footprints wide.
Octree buildOctree(const OrderedCloud& cloud, float footprints);

}  // namespace resurface

// The octree as kernels see it, and the kernels that build it from sorted Morton keys.
#pragma once

#include "densify/graphcut/neighbourhood_math.h"
#include "geometry/voting/morton_order_math.h"
#include "gpu/primitives/primitives_math.h"

namespace resurface::kernels {

inline constexpr int32_t kNoCell = -1;
inline constexpr int32_t kOutsideCube = INT32_MIN;

RS_SHARED Vec3i octantOffset(int octant) { return {octant & 1, octant >> 1 & 1, octant >> 2 & 1}; }

// Faces are numbered -x, +x, -y, +y, -z, +z.
RS_SHARED Vec3i faceOffset(int face) { return octantOffset(1 << face / 2) * (face % 2 * 2 - 1); }

struct Neighbour {
  int32_t cell;  // kNoCell outside the cube
  bool coarser;
};

// A brick is the eight cells of a divided cell; cell 8 b + o is octant o of brick b. Leaves that touch, if only
// at a corner, differ by one level at most.
struct OctreeView {
  Cube cube;
  const uint64_t* brickKeys;  // ascending, so coarse levels come first
  const int32_t* children;    // per cell: its brick, or kNoCell for a leaf
  const int32_t* around;      // per brick, 27 times: the brick there, or ~leaf, or kOutsideCube

  [[nodiscard]] RS_SHARED bool isLeaf(int32_t cell) const { return children[cell] == kNoCell; }
  [[nodiscard]] RS_SHARED uint64_t keyOf(int32_t cell) const { return brickKeys[cell >> 3] << 3U | (cell & 7); }
  [[nodiscard]] RS_SHARED Vec3f centreOf(int32_t cell) const { return cube.centreOf(keyOf(cell)); }
  [[nodiscard]] RS_SHARED float sizeOf(int32_t cell) const { return cube.cellSize(levelOf(keyOf(cell))); }

  // Returns the cell of the same size one step away, or the coarser leaf that covers it.
  [[nodiscard]] RS_SHARED Neighbour neighbour(int32_t cell, const Vec3i& step) const {
    const Vec3i position = octantOffset(cell & 7) + step + Vec3i{2, 2, 2};
    const int32_t there =
        around[static_cast<size_t>(cell >> 3) * 27 + (position.x / 2 + position.y / 2 * 3 + position.z / 2 * 9)];
    if (there >= 0) return {there * 8 + (position.x & 1) + (position.y & 1) * 2 + (position.z & 1) * 4, false};
    return {there == kOutsideCube ? kNoCell : ~there, true};
  }

  // Calls visit(other) for every leaf that shares part of a face with this leaf.
  template <class Visit>
  RS_SHARED void forEachFaceNeighbour(int32_t leaf, const Visit& visit) const {
    RS_UNROLL
    for (int face = 0; face < 6; ++face) {
      const int32_t other = neighbour(leaf, faceOffset(face)).cell;
      if (other == kNoCell) continue;
      if (isLeaf(other)) {
        visit(other);
        continue;
      }
      for (int octant = 0; octant < 8; ++octant) {
        if ((octant >> face / 2 & 1) != face % 2) visit(children[other] * 8 + octant);
      }
    }
  }
};

// Lists the eight bricks that hold a cell and all its neighbours.
struct ListBricksAround {
  const uint64_t* cellKeys;
  uint64_t* brickKeys;

  RS_SHARED void operator()(uint32_t i) const {
    const int level = levelOf(cellKeys[i]);
    const Vec3i cell = coordinatesOf(cellKeys[i]);
    const auto brickAt = [&](int coordinate) { return clampTo(coordinate, 0, (1 << level) - 1) / 2; };
    for (int octant = 0; octant < 8; ++octant) {
      const Vec3i corner = cell + octantOffset(octant) * 2 - Vec3i{1, 1, 1};
      brickKeys[static_cast<size_t>(i) * 8 + octant] =
          cellKey(level - 1, {brickAt(corner.x), brickAt(corner.y), brickAt(corner.z)});
    }
  }
};

// Finds where each level starts among sorted keys.
struct FindLevelStarts {
  const uint64_t* keys;
  uint32_t count;
  uint32_t* starts;

  RS_SHARED void operator()(uint32_t level) const {
    starts[level] = gpu::lowerBound(keys, 0, count, firstKeyOf(static_cast<int>(level)));
  }
};

// Links each brick but the root to the cell that it divides.
struct LinkToParent {
  const uint64_t* brickKeys;
  int32_t* children;
  int32_t* parents;

  RS_SHARED void operator()(uint32_t i) const {
    const uint32_t brick = i + 1;
    const uint64_t key = brickKeys[brick];
    parents[brick] = static_cast<int32_t>(8UL * gpu::lowerBound(brickKeys, 0, brick, key >> 3U) + (key & 7U));
    children[parents[brick]] = static_cast<int32_t>(brick);
  }
};

// Fills `around` for the bricks of one level. The level above must be done.
struct LinkAround {
  OctreeView tree;
  const int32_t* parents;
  uint32_t firstBrick;
  int32_t* around;

  RS_SHARED void operator()(uint32_t i) const {
    const size_t brick = firstBrick + i;
    for (int k = 0; k < 27; ++k) {
      const int32_t cell = brick == 0 ? kNoCell : tree.neighbour(parents[brick], neighbourOffset(k)).cell;
      around[brick * 27 + k] = cell == kNoCell ? kOutsideCube : (tree.isLeaf(cell) ? ~cell : tree.children[cell]);
    }
    around[brick * 27 + 13] = static_cast<int32_t>(brick);
  }
};

}  // namespace resurface::kernels

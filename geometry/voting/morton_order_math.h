// Morton keys of an octree: a cube halved up to 20 times. A cell's key is a 1 followed by three bits per level, so keys
// sort by level and then along the Morton curve, and a parent's key is its child's without the last three bits.
#pragma once

#include "geometry/model/box.h"
#include "geometry/model/point_cloud.h"

namespace resurface {

// A key then has 61 bits, so the end of a range of keys still fits in 64.
inline constexpr int kFinestLevel = 20;

// Moves bit i to bit 3 i. packBits is the inverse.
RS_SHARED uint64_t spreadBits(uint64_t bits) {
  bits = (bits | bits << 32U) & 0x1f00000000ffffULL;
  bits = (bits | bits << 16U) & 0x1f0000ff0000ffULL;
  bits = (bits | bits << 8U) & 0x100f00f00f00f00fULL;
  bits = (bits | bits << 4U) & 0x10c30c30c30c30c3ULL;
  return (bits | bits << 2U) & 0x1249249249249249ULL;
}

RS_SHARED int packBits(uint64_t bits) {
  bits &= 0x1249249249249249ULL;
  bits = (bits | bits >> 2U) & 0x10c30c30c30c30c3ULL;
  bits = (bits | bits >> 4U) & 0x100f00f00f00f00fULL;
  bits = (bits | bits >> 8U) & 0x1f0000ff0000ffULL;
  bits = (bits | bits >> 16U) & 0x1f00000000ffffULL;
  return static_cast<int>((bits | bits >> 32U) & 0x1fffffU);
}

RS_SHARED uint64_t firstKeyOf(int level) { return uint64_t{1} << (3 * level); }

RS_SHARED uint64_t cellKey(int level, const Vec3i& cell) {
  return firstKeyOf(level) | spreadBits(cell.x) | spreadBits(cell.y) << 1U | spreadBits(cell.z) << 2U;
}

RS_SHARED int levelOf(uint64_t key) { return highestBit(key) / 3; }

RS_SHARED Vec3i coordinatesOf(uint64_t key) {
  key ^= firstKeyOf(levelOf(key));
  return {packBits(key), packBits(key >> 1U), packBits(key >> 2U)};
}

RS_SHARED uint64_t ancestorAt(int level, uint64_t finestKey) { return finestKey >> (3 * (kFinestLevel - level)); }

// The finest keys within a cell are [begin, end).
struct KeyRange {
  uint64_t begin, end;
};

RS_SHARED KeyRange finestKeysIn(uint64_t key) {
  const int shift = 3 * (kFinestLevel - levelOf(key));
  return {key << shift, (key + 1) << shift};
}

struct Cube {
  Vec3f corner;
  float side;

  [[nodiscard]] RS_SHARED float cellSize(int level) const { return side / static_cast<float>(1 << level); }

  // The finest level whose cells are at least `size` wide; never the whole cube.
  [[nodiscard]] RS_SHARED int levelFor(float size) const {
    return highestBit(static_cast<uint64_t>(clampTo(side / size, 2.0F, static_cast<float>(1 << kFinestLevel))));
  }

  [[nodiscard]] RS_SHARED Vec3f centreOf(uint64_t key) const {
    return corner + (coordinatesOf(key).as<float>() + Vec3f{0.5F, 0.5F, 0.5F}) * cellSize(levelOf(key));
  }

  [[nodiscard]] RS_SHARED uint64_t finestKeyAt(const Vec3f& position) const {
    const Vec3f cells = (position - corner) / cellSize(kFinestLevel);
    const auto toCell = [](float value) {
      return static_cast<int>(clampTo(value, 0.0F, static_cast<float>((1 << kFinestLevel) - 1)));
    };
    return cellKey(kFinestLevel, {toCell(cells.x), toCell(cells.y), toCell(cells.z)});
  }
};

namespace kernels {

struct Bounds {
  Box box;
  float typicalFootprint;
};

// The first step of a reduction: the box of each run of points, and the run's first footprint as a sample.
struct BoundRuns {
  static constexpr uint32_t kRun = 256;

  const Point* points;
  uint32_t count;
  Bounds* bounds;

  RS_SHARED void operator()(uint32_t run) const {
    const uint32_t first = run * kRun;
    Box box = Box::empty();
    for (uint32_t i = first; i < lesser(count, first + kRun); ++i) box.include(points[i].position);
    bounds[run] = {box, points[first].footprint};
  }
};

struct KeyPoints {
  const Point* points;
  Cube cube;
  uint64_t* keys;

  RS_SHARED void operator()(uint32_t i) const { keys[i] = cube.finestKeyAt(points[i].position); }
};

struct KeyCellsOfPoints {
  const Point* points;
  const uint64_t* finestKeys;
  Cube cube;
  float footprints;
  uint64_t* keys;

  RS_SHARED void operator()(uint32_t i) const {
    keys[i] = ancestorAt(cube.levelFor(footprints * points[i].footprint), finestKeys[i]);
  }
};

}  // namespace kernels
}  // namespace resurface

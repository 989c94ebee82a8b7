#include "densify/surface/recesses.h"

#include "densify/surface/cut_math.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

constexpr float kRecessSmoothness = 500;
constexpr float kMaxBaseHeight = 0.04F;  // of the room
constexpr float kWidestFilledCell = 4;   // in usual ones; cells grow with their distance from the points
// As lines of sight. Free space outweighs three faces, so a tunnel must be two cells wide to stay.
constexpr int32_t kFreeCount = 40;
constexpr int32_t kCertainCount = 10000;

float usualCellOf(const kernels::OctreeView& cells, size_t count) {
  std::vector<float> sizes;
  for (size_t cell = 0; cell < count; cell += count / 1000 + 1)
    sizes.push_back(cells.sizeOf(static_cast<int32_t>(cell)));
  return median(sizes);
}

}  // namespace

void fillRecesses(const Octree& tree, const Buffer<CellVote>& votes, const SightCounts& sights, const Box& room,
                  bool stands, Buffer<uint8_t>& inside) {
  const std::vector<uint64_t> keys = tree.brickKeys.download();
  const std::vector<int32_t> children = tree.children.download();
  const std::vector<int32_t> around = tree.around.download();
  const kernels::OctreeView cells{tree.cube, keys.data(), children.data(), around.data()};
  const auto isBelow = [&](int32_t cell, float height) {
    return stands && cells.centreOf(cell).z < room.low.z + height;
  };

  std::vector<uint8_t> sides = inside.download();
  std::vector<int32_t> counts = sights.outside.download();
  const std::vector<int32_t> masks = sights.masks.download();
  const float widest = kWidestFilledCell * usualCellOf(cells, sides.size());
  const float baseHeight = kMaxBaseHeight * (room.high.z - room.low.z);
  for (int32_t cell = 0; cell < std::ssize(counts); ++cell) {
    const bool isFree =
        counts[cell] == kernels::kMaxSightsThrough || lesser(counts[cell], masks[cell]) >= SightCounts::kMinMasks;
    counts[cell] = isFree ? kFreeCount : greater(counts[cell] - masks[cell], -kernels::kMaxSightsBehind);
    if (cells.sizeOf(cell) > widest && !isBelow(cell, baseHeight)) counts[cell] = kCertainCount;
    if (sides[cell] != 0 || isBelow(cell, 0)) counts[cell] = -kCertainCount;
  }
  Box open = room;
  if (stands) open.low.z = -Box::kFar;
  sides = cutInsideFromOutside(tree, votes, upload(tree.device(), counts), kRecessSmoothness, open).download();
  for (int32_t cell = 0; cell < std::ssize(sides); ++cell) {
    if (!isBelow(cell, 0) || !cells.isLeaf(cell)) continue;
    bool bears = false;
    cells.forEachFaceNeighbour(cell,
                               [&](int32_t other) { bears = bears || (!isBelow(other, 0) && sides[other] != 0); });
    sides[cell] = bears ? 1 : 0;
  }
  inside = upload(tree.device(), sides);
}

}  // namespace resurface

#include "densify/surface/octree.h"

#include "gpu/primitives/primitives.h"

namespace resurface {
namespace {

std::vector<uint32_t> levelStartsOf(const Buffer<uint64_t>& sortedKeys) {
  Buffer<uint32_t> starts(sortedKeys.device(), kFinestLevel + 2);
  gpu::forEach(starts.device(), starts.size(),
               kernels::FindLevelStarts{sortedKeys.data(), static_cast<uint32_t>(sortedKeys.size()), starts.data()});
  return starts.download();
}

// Balances the tree from fine to coarse: each level's bricks are cells of the level above, and need their neighbours in
// turn.
Buffer<uint64_t> bricksFor(const Buffer<uint64_t>& wantedCells) {
  const Device device = wantedCells.device();
  const std::vector<uint32_t> starts = levelStartsOf(wantedCells);
  std::vector<Buffer<uint64_t>> bricks(kFinestLevel + 1);
  for (int level = kFinestLevel; level > 0; --level) {
    const size_t wanted = starts[level + 1] - starts[level];
    Buffer<uint64_t> keys(device, 8 * (wanted + bricks[level].size()));
    gpu::forEach(device, wanted, kernels::ListBricksAround{wantedCells.data() + starts[level], keys.data()});
    gpu::forEach(device, bricks[level].size(),
                 kernels::ListBricksAround{bricks[level].data(), keys.data() + 8 * wanted});
    bricks[level - 1] = gpu::sortedUnique(std::move(keys));
  }
  return concatenate(device, std::move(bricks));
}

}  // namespace

Octree buildOctree(const OrderedCloud& cloud, float footprints) {
  const Device device = cloud.points.device();
  Octree tree;
  tree.cube = cloud.cube;
  tree.brickKeys = bricksFor(gpu::sortedUnique(cellsOfPoints(cloud, footprints)));
  const size_t brickCount = tree.brickKeys.size();
  tree.children = Buffer<int32_t>(device, 8 * brickCount);
  tree.children.fillBytes(kernels::kNoCell);
  tree.parents = Buffer<int32_t>::zeros(device, brickCount);
  tree.around = Buffer<int32_t>(device, 27 * brickCount);
  gpu::forEach(device, brickCount - 1,
               kernels::LinkToParent{tree.brickKeys.data(), tree.children.data(), tree.parents.data()});
  const std::vector<uint32_t> starts = levelStartsOf(tree.brickKeys);
  for (size_t level = 0; starts[level] < brickCount; ++level) {
    tree.levels.push_back({starts[level], starts[level + 1]});
    gpu::forEach(device, starts[level + 1] - starts[level],
                 kernels::LinkAround{tree.view(), tree.parents.data(), starts[level], tree.around.data()});
  }
  return tree;
}

}  // namespace resurface

#include "densify/surface/cell_votes.h"

#include "gpu/primitives/primitives.h"

namespace resurface {

CellVotes voteOntoCells(const Octree& tree, const OrderedCloud& cloud) {
  const Device device = tree.device();
  Buffer<uint32_t> bounds(device, tree.brickKeys.size() * 9);
  auto tokensBefore = Buffer<uint32_t>::zeros(device, tree.cellCount() + 1);
  gpu::forEach(
      device, tree.brickKeys.size(),
      kernels::FindPointsOfCells{tree.brickKeys.data(), cloud.keys.data(), static_cast<uint32_t>(cloud.keys.size()),
                                 bounds.data(), tokensBefore.data()});
  Buffer<Point> storage(device, gpu::exclusiveSum(tokensBefore));
  const kernels::Tokens tokens{tokensBefore.data(), storage.data()};
  for (size_t level = tree.levels.size(); level-- > 0;) {
    const auto [begin, end] = tree.levels[level];
    gpu::forEach(device, size_t{8} * (end - begin),
                 kernels::SumTokens{tree.view(), cloud.points.data(), bounds.data(), static_cast<int32_t>(8 * begin),
                                    tokens, storage.data()});
  }
  Buffer<CellVote> votes(device, tree.cellCount());
  for (const auto& [begin, end] : tree.levels) {
    gpu::forEach(device, size_t{8} * (end - begin),
                 kernels::CollectCellVotes{tree.view(), tree.parents.data(), static_cast<int32_t>(8 * begin), tokens,
                                           votes.data()});
  }
  return {std::move(votes), std::move(tokensBefore), std::move(storage)};
}

}  // namespace resurface

#include "densify/surface/cut.h"

#include "densify/graphcut/max_flow.h"
#include "densify/surface/cut_math.h"
#include "gpu/primitives/primitives.h"

namespace resurface {
SightCounts countSights(const Octree& tree, const HeldSights& sights, bool carves) {
  SightCounts counts{{tree.device(), tree.cellCount()}, {tree.device(), carves ? tree.cellCount() : 0}};
  const auto cellCount = static_cast<int>(tree.cellCount());
  gpu::forEachLane(tree.device(), cellCount, 1,
                   kernels::CountSights{tree.view(), cellCount, sights.views(), sights.count(), counts.outside.data(),
                                        carves ? counts.masks.data() : nullptr});
  return counts;
}

Buffer<uint8_t> sidesOfVotes(const Buffer<CellVote>& votes) {
  Buffer<uint8_t> inside(votes.device(), votes.size());
  gpu::forEach(votes.device(), votes.size(), kernels::TakeSideOfVotes{votes.data(), inside.data()});
  return inside;
}

Buffer<uint8_t> cutInsideFromOutside(const Octree& tree, const Buffer<CellVote>& votes,
                                     const Buffer<int32_t>& outsideVotes, float smoothness, const Box& room) {
  const Device device = tree.device();
  const size_t cellCount = tree.cellCount();
  const kernels::CutCosts costs{tree.view(), votes.data(), outsideVotes.data(), smoothness, room};

  Buffer<uint8_t> inside(device, cellCount);
  auto nodesBefore = Buffer<uint32_t>::zeros(device, cellCount + 1);
  gpu::forEach(device, cellCount, kernels::SettleClearCells{costs, inside.data(), nodesBefore.data()});
  const uint32_t nodeCount = gpu::exclusiveSum(nodesBefore);
  const kernels::NodeNumbers nodes{nodesBefore.data()};

  auto firstArcs = Buffer<uint32_t>::zeros(device, nodeCount + 1);
  gpu::forEach(device, cellCount, kernels::CountArcs{tree.view(), nodes, firstArcs.data()});
  const uint32_t arcCount = gpu::exclusiveSum(firstArcs);
  Buffer<uint32_t> heads(device, arcCount);
  Capacities capacities{{device, arcCount}, {device, nodeCount}};
  gpu::forEach(device, cellCount,
               kernels::WriteArcs{costs, nodes, inside.data(), firstArcs.data(), heads.data(), capacities.arcs.data(),
                                  capacities.terminals.data()});

  const Graph graph(std::move(firstArcs), std::move(heads));
  MaxFlow solver(graph);
  Flows flows;
  const Buffer<uint8_t>& sinkSide = solver.cut(capacities, flows);

  gpu::forEach(device, cellCount, kernels::CopySides{nodes, sinkSide.data(), inside.data()});
  return inside;
}

}  // namespace resurface

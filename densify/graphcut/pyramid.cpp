#include "densify/graphcut/pyramid.h"

#include "densify/graphcut/pyramid_math.h"
#include "gpu/launch/launch.h"

namespace resurface {

Halving::Halving(const Lattice& fine)
    : fine_(fine), coarse_(Lattice::grid(fine.device(), fine.neighbours(), (fine.size() + Vec3i{1, 1, 1}) / 2)) {}

Buffer<int32_t> Halving::sumArcs(const Buffer<int32_t>& values) const {
  const bool perEdge = values.size() == fine_.edgeCount();
  Buffer<int32_t> sums(values.device(), perEdge ? coarse_.edgeCount() : coarse_.arcCount());
  fine_.withView([&]<int N>(const kernels::LatticeView<N>& view) {
    gpu::forEach(values.device(), coarse_.nodeCount(),
                 kernels::SumArcs<N>{{view, coarse_.view<N>()}, values.data(), perEdge, sums.data()});
  });
  return sums;
}

Flows Halving::spreadFlows(const Flows& coarseFlows, const Buffer<int32_t>& coarseValues,
                           const Buffer<int32_t>& fineValues) const {
  Flows flows(fine_.device(), fine_.edgeCount());
  fine_.withView([&]<int N>(const kernels::LatticeView<N>& view) {
    gpu::forEach(flows.device(), fine_.nodeCount(),
                 kernels::SpreadFlows<N>{{view, coarse_.view<N>()},
                                         coarseFlows.data(),
                                         coarseValues.data(),
                                         fineValues.data(),
                                         fineValues.size() == fine_.edgeCount(),
                                         flows.data()});
  });
  return flows;
}

Flows pyramidFlows(const Lattice& grid, const Capacities& capacities, int levels) {
  if (levels <= 0) return {};
  const Halving halving(grid);
  const Lattice& coarse = halving.coarse();
  Capacities sums{halving.sumArcs(capacities.arcs), {grid.device(), coarse.nodeCount()}};
  grid.withView([&]<int N>(const kernels::LatticeView<N>& view) {
    gpu::forEach(
        grid.device(), coarse.nodeCount(),
        kernels::SumTerminals<N>{{view, coarse.view<N>()}, capacities.terminals.data(), sums.terminals.data()});
  });
  Flows flows = pyramidFlows(coarse, sums, levels - 1);
  MaxFlow(coarse).cut(sums, flows);
  return halving.spreadFlows(flows, sums.arcs, capacities.arcs);
}

}  // namespace resurface

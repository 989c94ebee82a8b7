// The host's side of push-relabel on a lattice: its buffers, its schedule and its one launch.
#include "densify/graphcut/flow_methods.h"
#include "densify/graphcut/tile_push_relabel_math.h"
#include "gpu/launch/crew.h"

namespace resurface {
namespace {

template <int N>
class TileMethod : public MaxFlow<Lattice>::Method {
 public:
  using Kernel = kernels::TilePushRelabel<N>;

  // The schedule changes the time, and never the cut. Longer visits and more rounds push excess by stale heights;
  // shorter ones spend the time on loading tiles and on global relabelling.
  TileMethod(Device device, const kernels::LatticeView<N>& lattice, const CutOptions& options)
      : lattice_(lattice),
        schedule_{.steps = 16,
                  .sweeps = N == 8 ? 1 : 2,
                  .dischargeRounds = 4,
                  .searchRounds = 2,
                  .skipQuietTiles = options.skipQuietTiles},

        heights_(device, lattice.nodeCount()),
        residualMasks_(device, lattice.nodeCount()),
        control_(device, Kernel::kCounters + size_t{Kernel::ArrayCount} * lattice.tileCount) {}

  void run(const Capacities& capacities, Flows& flows, Buffer<uint8_t>& sinkSide) override {
    control_.fillBytes(0);
    const kernels::TileNetwork<N> network{lattice_,     capacities.arcs.data(), capacities.terminals.data(),
                                          flows.data(), heights_.data(),        residualMasks_.data()};
    gpu::runCrew(control_.device(), lattice_.tileCount, Kernel{network, schedule_, control_.data(), sinkSide.data()});
  }

 private:
  kernels::LatticeView<N> lattice_;
  kernels::TileSchedule schedule_;
  Buffer<uint32_t> heights_;
  Buffer<uint32_t> residualMasks_;
  Buffer<uint32_t> control_;
};

}  // namespace

std::unique_ptr<MaxFlow<Lattice>::Method> pushRelabelOn(const Lattice& lattice, const CutOptions& options) {
  std::unique_ptr<MaxFlow<Lattice>::Method> method;
  lattice.withView([&]<int N>(const kernels::LatticeView<N>& view) {
    method = std::make_unique<TileMethod<N>>(lattice.device(), view, options);
  });
  return method;
}

}  // namespace resurface

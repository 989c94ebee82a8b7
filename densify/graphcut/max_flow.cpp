#include "densify/graphcut/max_flow.h"

#include "densify/graphcut/flow_methods.h"
#include "densify/graphcut/max_flow_math.h"
#include "gpu/base/error.h"
#include "gpu/launch/launch.h"

namespace resurface {

template <class Topology>
MaxFlow<Topology>::MaxFlow(const Topology& topology, const CutOptions& options)
    : topology_(topology),
      method_(topology.device() == Device::Cuda || options.pushRelabelOnCpu ? pushRelabelOn(topology, options)
                                                                            : searchTreesOn(topology)),
      sinkSide_(topology.device(), topology.nodeCount()) {}

template <class Topology>
MaxFlow<Topology>::~MaxFlow() = default;

template <class Topology>
const Buffer<uint8_t>& MaxFlow<Topology>::cut(const Capacities& capacities, Flows& flows) {
  const Device device = topology_.device();
  if (capacities.arcs.size() != topology_.arcCount() || capacities.terminals.size() != topology_.nodeCount() ||
      (!flows.empty() && flows.size() != topology_.edgeCount())) {
    throw Error(Error::Kind::BadInput,
                "a cut needs a capacity per arc, a terminal per node, and a flow per edge or none.");
  }
  auto faults = Buffer<uint32_t>::zeros(device, 1);
  const auto check = [&](const Buffer<int32_t>& values, int32_t minimum, int32_t maximum) {
    gpu::forEach(device, values.size() / kernels::CheckRange::kRun + 1,
                 kernels::CheckRange{values.data(), values.size(), minimum, maximum, faults.data()});
  };
  check(capacities.arcs, 0, kMostCapacity);
  check(capacities.terminals, -kMostTerminal, kMostTerminal);

  if (faults.read(0) != 0) {
    throw Error(Error::Kind::BadInput,
                "a cut's capacities must be from 0 to 2^24, and its terminals within 2^30. Scale them down.");
  }
  if (flows.empty()) {
    flows = Flows::zeros(device, topology_.edgeCount());
  } else {
    topology_.withView([&]<class View>(const View& view) {
      gpu::forEach(device, view.nodeCount(), kernels::ClampFlows<View>{view, capacities.arcs.data(), flows.data()});
    });
  }
  return cutUnchecked(capacities, flows);
}

template <class Topology>
const Buffer<uint8_t>& MaxFlow<Topology>::cutUnchecked(const Capacities& capacities, Flows& flows) {
  if (!sinkSide_.empty()) method_->run(capacities, flows, sinkSide_);
  return sinkSide_;
}

template <class Topology>
int64_t flowValue(const Topology& topology, const Capacities& capacities, const Flows& flows) {
  auto total = Buffer<int64_t>::zeros(topology.device(), 1);
  topology.withView([&]<class View>(const View& view) {
    gpu::forEach(topology.device(), view.nodeCount() / kernels::SumFlow<View>::kRun + 1,
                 kernels::SumFlow<View>{view, capacities.terminals.data(), flows.data(), total.data()});
  });
  return total.read(0);
}

template class MaxFlow<Lattice>;
template class MaxFlow<Graph>;
template int64_t flowValue(const Lattice&, const Capacities&, const Flows&);
template int64_t flowValue(const Graph&, const Capacities&, const Flows&);

}  // namespace resurface

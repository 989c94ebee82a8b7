// The solvers behind MaxFlow: push-relabel, and Boykov-Kolmogorov search trees, each on lattices and on general graphs.
#pragma once

#include "densify/graphcut/max_flow.h"

namespace resurface {

template <class Topology>
struct MaxFlow<Topology>::Method {
  virtual ~Method() = default;
  virtual void run(const Capacities& capacities, Flows& flows, Buffer<uint8_t>& sinkSide) = 0;
};

std::unique_ptr<MaxFlow<Lattice>::Method> pushRelabelOn(const Lattice& lattice, const CutOptions& options);
std::unique_ptr<MaxFlow<Graph>::Method> pushRelabelOn(const Graph& graph, const CutOptions& options);
std::unique_ptr<MaxFlow<Lattice>::Method> searchTreesOn(const Lattice& lattice);
std::unique_ptr<MaxFlow<Graph>::Method> searchTreesOn(const Graph& graph);

}  // namespace resurface

// Exact minimum s-t cuts of lattices and general graphs. The GPU runs push-relabel (Goldberg and Tarjan 1988), and the
// CPU the algorithm of Boykov and Kolmogorov (2004).
#pragma once

#include <memory>

#include "densify/graphcut/topology.h"

namespace resurface {

// Within these limits, no sum in any solver can overflow.
inline constexpr int32_t kMostCapacity = 1 << 24;
inline constexpr int32_t kMostTerminal = 1 << 30;

struct Capacities {
  Buffer<int32_t> arcs;       // from 0 to kMostCapacity; those that leave a lattice count for nothing
  Buffer<int32_t> terminals;  // per node: the source's t-link minus the sink's; within kMostTerminal either way

  [[nodiscard]] Capacities copyTo(Device device) const { return {arcs.copyTo(device), terminals.copyTo(device)}; }

  template <class Topology>
  static Capacities zeros(const Topology& topology) {
    return {Buffer<int32_t>::zeros(topology.device(), topology.arcCount()),
            Buffer<int32_t>::zeros(topology.device(), topology.nodeCount())};
  }
};

// A flow per edge. It need not balance at the nodes: what is left over counts with their terminals, which is the
// reparameterisation of Kohli and Torr (2005). So any flow is a valid start for any capacities, and a good one saves
// work.
using Flows = Buffer<int32_t>;

struct CutOptions {
  bool skipQuietTiles = true;     // stochastic cuts: push-relabel visits only the tiles that hold or receive excess
  bool pushRelabelOnCpu = false;  // runs the GPU's method on the CPU, where it is slow
};

// Keeps its working memory from cut to cut. The topology must outlive it.
template <class Topology>
class MaxFlow {
 public:
  explicit MaxFlow(const Topology& topology, const CutOptions& options = {});
  MaxFlow(const MaxFlow&) = delete;
  MaxFlow& operator=(const MaxFlow&) = delete;
  ~MaxFlow();

  // Returns 1 for the nodes that can still reach the sink after a maximum flow, else 0. Flows differ from run to run,
  // but this set does not: it is the smallest sink side of any minimum cut. It is valid until the next cut.
  // `flows` ends as a maximum flow. If it is not empty it is also the start, which makes this a dynamic cut.
  // Throws if a capacity is out of range.
  const Buffer<uint8_t>& cut(const Capacities& capacities, Flows& flows);

  // As cut, for callers that know the capacities to be in range and the flows to fit them. On a lattice it does not
  // wait for the GPU.
  const Buffer<uint8_t>& cutUnchecked(const Capacities& capacities, Flows& flows);

  struct Method;

 private:
  const Topology& topology_;
  std::unique_ptr<Method> method_;
  Buffer<uint8_t> sinkSide_;
};

// Returns the value of a maximum flow, which equals the cost of the minimum cut.
template <class Topology>
int64_t flowValue(const Topology& topology, const Capacities& capacities, const Flows& flows);

}  // namespace resurface

// Push-relabel with global relabelling (Goldberg and Tarjan 1988) on a general graph, over lists of active nodes.
#include "densify/graphcut/flow_methods.h"
#include "densify/graphcut/graph_push_relabel_math.h"
#include "gpu/launch/launch.h"

namespace resurface {
namespace {

// The nodes to work on, and the list that this work fills.
class WorkLists {
 public:
  WorkLists(Device device, size_t nodeCount)
      : current_(device, nodeCount), next_(device, nodeCount), nextCount_(Buffer<uint32_t>::zeros(device, 1)) {}

  [[nodiscard]] const uint32_t* current() const { return current_.data(); }
  kernels::NodeList next() { return {next_.data(), nextCount_.data()}; }

  // Makes the next list the current one, and returns its length.
  uint32_t advance() {
    std::swap(current_, next_);
    const uint32_t count = nextCount_.read(0);
    nextCount_.fillBytes(0);
    return count;
  }

 private:
  Buffer<uint32_t> current_;
  Buffer<uint32_t> next_;
  Buffer<uint32_t> nextCount_;
};

// Sets each height to the node's distance from the sink, and returns the greatest.
uint32_t relabelGlobally(Device device, const kernels::ResidualGraph& graph, WorkLists& lists) {
  gpu::forEach(device, graph.nodeCount, kernels::StartSearch{graph, lists.next()});
  uint32_t height = 0;
  while (const uint32_t count = lists.advance()) {
    gpu::forEach(device, count, kernels::AdvanceSearch{graph, lists.current(), ++height, lists.next()});
  }
  return height;
}

void findMaximumPreflow(Device device, const kernels::ResidualGraph& residual, WorkLists& lists) {
  const uint32_t nodeCount = residual.nodeCount;

  while (true) {
    const uint32_t greatestHeight = relabelGlobally(device, residual, lists);
    gpu::forEach(device, nodeCount, kernels::ListActive{residual, lists.next()});
    uint32_t active = lists.advance();
    if (active == 0) break;
    // Pushes and relabels go on until they have cost about as much as a global relabelling, in nodes or in launches.
    size_t work = 0;
    for (uint32_t step = 0; active > 0 && work < nodeCount && step < 2 * greatestHeight + 16; ++step) {
      work += active;
      gpu::forEach(device, active, kernels::Push{residual, lists.current(), lists.next()});
      active = lists.advance();
      gpu::forEach(device, active, kernels::Relabel{residual, lists.current()});
    }
  }
}

class GraphPushRelabel : public MaxFlow<Graph>::Method {
 public:
  explicit GraphPushRelabel(const Graph& graph)
      : graph_(graph.view()),
        residuals_(graph.device(), graph.arcCount()),
        excesses_(graph.device(), graph.nodeCount()),
        heights_(graph.device(), graph.nodeCount()),
        lists_(graph.device(), graph.nodeCount()) {}

  void run(const Capacities& capacities, Flows& flows, Buffer<uint8_t>& sinkSide) override {
    const Device device = sinkSide.device();
    const kernels::ResidualGraph residual{graph_.nodes,      graph_.firstArcs, graph_.heads,   graph_.opposites,
                                          residuals_.data(), excesses_.data(), heights_.data()};
    gpu::forEach(device, graph_.nodes,
                 kernels::LoadResiduals{residual, capacities.arcs.data(), capacities.terminals.data(), flows.data()});
    findMaximumPreflow(device, residual, lists_);
    gpu::forEach(device, graph_.nodes,
                 kernels::StoreCut{residual, capacities.arcs.data(), flows.data(), sinkSide.data()});
  }

 private:
  kernels::GraphView graph_;
  Buffer<int32_t> residuals_;
  Buffer<int64_t> excesses_;
  Buffer<uint32_t> heights_;
  WorkLists lists_;
};

}  // namespace

std::unique_ptr<MaxFlow<Graph>::Method> pushRelabelOn(const Graph& graph, const CutOptions& /*options*/) {
  return std::make_unique<GraphPushRelabel>(graph);
}

}  // namespace resurface

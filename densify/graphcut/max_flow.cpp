#include "densify/graphcut/max_flow.h"

#include "densify/graphcut/max_flow_math.h"
#include "gpu/launch.h"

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

// Returns the greatest height.
uint32_t relabelGlobally(Device device, const kernels::ResidualGraph& graph, WorkLists& lists) {
  gpu::forEach(device, graph.nodeCount, kernels::StartSearch{graph, lists.next()});
  uint32_t height = 0;
  while (const uint32_t count = lists.advance()) {
    gpu::forEach(device, count, kernels::WidenSearch{graph, lists.current(), ++height, lists.next()});
  }
  return height;
}

}  // namespace

Buffer<uint8_t> sinkSideOfMinimumCut(FlowGraph graph) {
  const Device device = graph.terminals.device();
  const auto nodeCount = static_cast<uint32_t>(graph.terminals.size());
  Buffer<uint32_t> opposites(device, graph.heads.size());
  Buffer<uint32_t> heights(device, nodeCount);
  const kernels::ResidualGraph residual{nodeCount,        graph.firstArcs.data(),  graph.heads.data(),
                                        opposites.data(), graph.capacities.data(), graph.terminals.data(),
                                        heights.data()};
  gpu::forEach(device, nodeCount, kernels::FindOpposites{residual});

  WorkLists lists(device, nodeCount);
  while (true) {
    const uint32_t greatestHeight = relabelGlobally(device, residual, lists);
    gpu::forEach(device, nodeCount, kernels::ListActive{residual, lists.next()});
    uint32_t active = lists.advance();
    if (active == 0) break;
    // Local steps go on until they have cost about as much as a search, in nodes or in launches.
    size_t work = 0;
    for (uint32_t step = 0; active > 0 && work < nodeCount && step < 2 * greatestHeight + 16; ++step) {
      work += active;
      gpu::forEach(device, active, kernels::Push{residual, lists.current(), lists.next()});
      active = lists.advance();
      gpu::forEach(device, active, kernels::Relabel{residual, lists.current()});
    }
  }
  Buffer<uint8_t> sinkSide(device, nodeCount);
  gpu::forEach(device, nodeCount, kernels::MarkSinkSide{heights.data(), sinkSide.data()});
  return sinkSide;
}

}  // namespace resurface

// The Boykov-Kolmogorov algorithm on a general graph.
#include "densify/graphcut/flow_methods.h"
#include "densify/graphcut/max_flow_math.h"
#include "densify/graphcut/search_trees.h"

namespace resurface {
namespace {

// An arc's number is its index in the whole graph.
struct GraphNetwork {
  using Node = TreeNode<int64_t, uint32_t>;

  kernels::GraphView graph;
  Node* nodes;
  int32_t* residuals;

  [[nodiscard]] Node& node(uint32_t i) const { return nodes[i]; }
  [[nodiscard]] int32_t& residual(uint32_t /*i*/, uint32_t arc) const { return residuals[arc]; }
  [[nodiscard]] uint32_t oppositeOf(uint32_t /*i*/, uint32_t arc) const { return graph.opposites[arc]; }

  template <class Visit>
  void forEachArc(uint32_t i, const Visit& visit) const {
    for (uint32_t arc = graph.firstArcs[i]; arc < graph.firstArcs[i + 1] && !visit(arc, graph.heads[arc]);) ++arc;
  }
};

class GraphTrees : public MaxFlow<Graph>::Method {
 public:
  explicit GraphTrees(const Graph& graph)
      : graph_(graph.view()), nodes_(Device::Cpu, graph.nodeCount()), residuals_(Device::Cpu, graph.arcCount()) {}

  void run(const Capacities& capacities, Flows& flows, Buffer<uint8_t>& sinkSide) override {
    const GraphNetwork network{graph_, nodes_.data(), residuals_.data()};
    const int32_t* arcs = capacities.arcs.data();
    BoykovKolmogorov trees(network, 1);
    for (uint32_t i = 0; i < graph_.nodes; ++i) {
      network.node(i) =
          GraphNetwork::Node::withExcess(kernels::excessAt(graph_, i, capacities.terminals.data(), flows.data()));
      graph_.forEachArc(i, [&](const kernels::Arc& arc) {
        network.residuals[arc.index] = arcs[arc.index] - arc.flowIn(flows.data());
      });
      trees.activate(i);
    }
    trees.run();
    for (size_t arc = 0; arc < flows.size(); ++arc) flows.data()[arc] = arcs[arc] - network.residuals[arc];
    for (uint32_t i = 0; i < graph_.nodes; ++i) sinkSide.data()[i] = network.node(i).tree == Tree::Sink ? 1 : 0;
  }

 private:
  kernels::GraphView graph_;
  Buffer<GraphNetwork::Node> nodes_;
  Buffer<int32_t> residuals_;
};

}  // namespace

std::unique_ptr<MaxFlow<Graph>::Method> searchTreesOn(const Graph& graph) {
  return std::make_unique<GraphTrees>(graph);
}

}  // namespace resurface

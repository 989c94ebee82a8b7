#include "densify/graphcut/max_flow.h"

#include <maxflow.h>

#include <map>

#include "tests/support.h"

namespace resurface {
namespace {

struct Network {
  std::vector<std::map<uint32_t, int32_t>> arcs;
  std::vector<int64_t> terminals;

  void link(uint32_t a, uint32_t b, int32_t there, int32_t back) {
    if (a == b) return;
    arcs[a][b] = there;
    arcs[b][a] = back;
  }
};

// Even seeds give grids with long paths; odd ones give tangles.
Network randomNetwork(uint32_t seed, uint32_t side) {
  Random random(seed);
  const uint32_t count = side * side;
  Network network{std::vector<std::map<uint32_t, int32_t>>(count), std::vector<int64_t>(count)};
  const int largest = 2 + random.below(50);
  const double terminalShare = random.uniform(0.02, 1);
  for (uint32_t node = 0; node < count; ++node) {
    if (random.uniform() < terminalShare) network.terminals[node] = random.below(201) - 100;
    for (const uint32_t next : {node + 1, node + side}) {
      const int there = random.below(largest);
      const int back = random.below(largest);
      network.link(node, seed % 2 == 0 ? next % count : random.below(count), there, back);
    }
  }
  return network;
}

std::vector<uint8_t> ourCut(Device device, const Network& network) {
  std::vector<uint32_t> firstArcs{0};
  std::vector<uint32_t> heads;
  std::vector<int32_t> capacities;
  for (const auto& arcs : network.arcs) {
    for (const auto& [head, capacity] : arcs) {
      heads.push_back(head);
      capacities.push_back(capacity);
    }
    firstArcs.push_back(heads.size());
  }
  return sinkSideOfMinimumCut({upload(device, firstArcs), upload(device, heads), upload(device, capacities),
                               upload(device, network.terminals)})
      .download();
}

// libmaxflow's sink tree is exactly the set of nodes that can still reach the sink.
std::vector<uint8_t> referenceCut(const Network& network) {
  using Graph = maxflow::Graph_III;
  const auto count = static_cast<int>(network.arcs.size());
  Graph graph(count, 2 * count);
  graph.add_node(count);
  for (int node = 0; node < count; ++node) {
    const auto terminal = static_cast<int>(network.terminals[node]);
    graph.add_tweights(node, std::max(terminal, 0), std::max(-terminal, 0));
    for (const auto& [head, capacity] : network.arcs[node]) {
      if (static_cast<int>(head) > node)
        graph.add_edge(node, static_cast<int>(head), capacity, network.arcs[head].at(node));
    }
  }
  graph.maxflow();
  std::vector<uint8_t> sinkSide(count);
  for (int node = 0; node < count; ++node)
    sinkSide[node] = graph.what_segment(node, Graph::SOURCE) == Graph::SINK ? 1 : 0;
  return sinkSide;
}

DEVICE_SUITE(MaxFlow);

TEST_P(MaxFlow, CutsAsLibmaxflowDoes) {
  for (uint32_t seed = 0; seed < 300; ++seed) {
    const Network network = randomNetwork(seed, seed < 294 ? 1 + seed % 23 : 200);
    ASSERT_EQ(ourCut(device(), network), referenceCut(network)) << "seed " << seed;
  }
}

TEST_P(MaxFlow, TakesAnEmptyGraph) { EXPECT_TRUE(ourCut(device(), {}).empty()); }

}  // namespace
}  // namespace resurface

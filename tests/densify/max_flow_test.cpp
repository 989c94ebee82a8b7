#include <deque>

#include "densify/graphcut/pyramid.h"
#include "tests/densify/graphs.h"

namespace resurface {
namespace {

// The plain reference: augment along a shortest path until there is none.
template <class Topology>
int64_t edmondsKarp(const Topology& topology, const Capacities& capacities) {
  std::vector<int32_t> rooms = capacities.arcs.download();
  std::vector<int32_t> terminals = capacities.terminals.download();
  for (int64_t flow = 0;;) {
    std::deque<uint32_t> queue;
    std::vector<std::optional<std::pair<uint32_t, kernels::Arc>>> reachedBy(terminals.size());
    for (uint32_t node = 0; node < terminals.size(); ++node) {
      if (terminals[node] > 0) queue.push_back(node);
    }
    for (; !queue.empty() && terminals[queue[0]] >= 0; queue.pop_front()) {
      topology.withView([&](const auto& view) {
        view.forEachArc(queue[0], [&](const kernels::Arc& arc) {
          if (rooms[arc.index] == 0 || terminals[arc.head] > 0 || reachedBy[arc.head]) return;
          reachedBy[arc.head] = {queue[0], arc};
          queue.push_back(arc.head);
        });
      });
    }
    if (queue.empty()) return flow;
    int32_t amount = -terminals[queue[0]];
    uint32_t node = queue[0];
    for (; reachedBy[node]; node = reachedBy[node]->first)
      amount = std::min(amount, rooms[reachedBy[node]->second.index]);
    amount = std::min(amount, terminals[node]);
    terminals[node] -= amount;
    terminals[queue[0]] += amount;
    for (node = queue[0]; reachedBy[node]; node = reachedBy[node]->first) {
      rooms[reachedBy[node]->second.index] -= amount;
      rooms[reachedBy[node]->second.opposite] += amount;
    }
    flow += amount;
  }
}

struct Solver {
  const char* name;
  Device device;
  CutOptions options;
  uint32_t seeds;  // per kind of graph
};

class Cuts : public testing::TestWithParam<Solver> {
 protected:
  void SetUp() override {
    if (device() == Device::Cuda && gpu::whyCudaIsUnavailable()) GTEST_SKIP() << "no GPU";
  }
  static Device device() { return GetParam().device; }

  // make(device) gives the topology. The cut starts from `flows`.
  template <class Make>
  static void expectAsPeer(const Make& make, const Capacities& capacities, Flows& flows) {
    const auto onHost = make(Device::Cpu);
    const auto topology = make(device());
    const bench::PeerCut peer = bench::peerCut<double>(onHost, capacities);
    const Capacities onDevice = capacities.copyTo(device());
    ASSERT_TRUE(MaxFlow(topology, GetParam().options).cut(onDevice, flows).download() == peer.sinkSide);
    ASSERT_EQ(flowValue(topology, onDevice, flows), peer.flow);
    ASSERT_EQ(bench::costOfCut(onHost, capacities, peer.sinkSide), peer.flow);
  }

  // Afresh, and for every eighth seed again from that flow: after a few changes, and with quite other capacities.
  template <class Make>
  static void expectAsPeerOnRandomCapacities(const Make& make, uint32_t seed) {
    SCOPED_TRACE(seed);
    Capacities capacities = randomCapacities(make(Device::Cpu), seed);
    Flows flows;
    expectAsPeer(make, capacities, flows);
    if (seed % 8 != 0) return;
    Random random(seed, 2);
    for (int change = 0; change < 20 && !capacities.arcs.empty(); ++change) {
      capacities.arcs.data()[random.below(capacities.arcs.size())] = 0;
      capacities.terminals.data()[random.below(capacities.terminals.size())] = random.below(2001) - 1000;
    }
    expectAsPeer(make, capacities, flows);
    expectAsPeer(make, randomCapacities(make(Device::Cpu), seed + 1), flows);
  }
};

INSTANTIATE_TEST_SUITE_P(On, Cuts,
                         testing::Values(Solver{"search_trees", Device::Cpu, {}, 1000},
                                         Solver{"push_relabel", Device::Cpu, {.pushRelabelOnCpu = true}, 40},
                                         Solver{"cuda", Device::Cuda, {}, 1000},
                                         Solver{"cuda_all_tiles", Device::Cuda, {.skipQuietTiles = false}, 40}),
                         [](const auto& test) { return test.param.name; });

TEST_P(Cuts, OfGridsEqualLibmaxflows) {
  for (const int neighbours : {4, 8, 6, 26}) {
    for (uint32_t seed = 0; seed < GetParam().seeds && !HasFailure(); ++seed) {
      const int reach = seed % 60 == 3 ? (neighbours == 26 ? 4 : 7) : (neighbours == 26 && seed % 4 != 0 ? 1 : 2);
      expectAsPeerOnRandomCapacities([&](Device on) { return randomLattice(on, seed, neighbours, false, reach); },
                                     seed);
    }
  }
}

TEST_P(Cuts, OfSparseBricksEqualLibmaxflows) {
  for (uint32_t seed = 0; seed < GetParam().seeds && !HasFailure(); ++seed) {
    const int neighbours = std::array{6, 26, 4, 8, 6}.at(seed % 5);
    expectAsPeerOnRandomCapacities(
        [&](Device on) { return randomLattice(on, seed, neighbours, true, seed % 43 == 0 ? 5 : 2); }, seed);
  }
}

TEST_P(Cuts, OfGeneralGraphsEqualLibmaxflows) {
  for (uint32_t seed = 0; seed < 2 * GetParam().seeds && !HasFailure(); ++seed) {
    expectAsPeerOnRandomCapacities(
        [&](Device on) { return randomGraph(on, seed, seed % 400 == 3 ? 40000 : seed % 300); }, seed);
  }
}

TEST_P(Cuts, FromAPyramidAreExact) {
  for (uint32_t seed = 0; seed < 24; ++seed) {
    const auto make = [&](Device on) {
      return randomLattice(on, seed, std::array{4, 8, 6, 26}.at(seed % 4), false, 3);
    };
    const Capacities capacities = randomCapacities(make(Device::Cpu), seed);
    Flows flows = pyramidFlows(make(device()), capacities.copyTo(device()), 1 + static_cast<int>(seed % 5));
    expectAsPeer(make, capacities, flows);
  }
}

// From the left side to the right through even arcs, the coarse flow is the fine one already.
TEST_P(Cuts, APyramidHandsDownItsFlow) {
  const Lattice grid = Lattice::grid(Device::Cpu, 4, {64, 32, 1});
  Capacities capacities{upload(Device::Cpu, std::vector(grid.arcCount(), 10)),
                        Buffer<int32_t>::zeros(Device::Cpu, grid.nodeCount())};
  for (int y = 0; y < 32; ++y) {
    capacities.terminals.data()[grid.view<4>().nodeAt({0, y, 0})] = 100;
    capacities.terminals.data()[grid.view<4>().nodeAt({63, y, 0})] = -100;
  }
  const std::vector<int32_t> flows =
      pyramidFlows(Lattice::grid(device(), 4, grid.size()), capacities.copyTo(device()), 2).download();
  for (int x = 4; x < 59; ++x) EXPECT_EQ(flows[grid.view<4>().nodeAt({x, 13, 0})], 10) << x;
}

// One corridor winds through the whole grid: the worst case for any schedule.
TEST_P(Cuts, FindTheirWayThroughAMaze) {
  const auto make = [](Device on) { return Lattice::grid(on, 4, {96, 64, 1}); };
  const Lattice grid = make(Device::Cpu);
  const kernels::LatticeView<4> view = grid.view<4>();
  Capacities capacities = Capacities::zeros(grid);
  for (uint32_t node = 0; node < grid.nodeCount(); ++node) {
    const Vec3i at = view.placeOf(node);
    capacities.arcs.data()[view.arcAt(node, at.y % 2 == 0 ? 0 : 2)] = at.x == 50 && at.y == 60 ? 3 : 9;
    if (at.x == (at.y % 2 == 0 ? 95 : 0)) capacities.arcs.data()[view.arcAt(node, 1)] = 9;
  }
  capacities.terminals.data()[view.nodeAt({0, 0, 0})] = 100;
  capacities.terminals.data()[view.nodeAt({0, 63, 0})] = -100;
  Flows flows;
  expectAsPeer(make, capacities, flows);
  EXPECT_EQ(flowValue(make(device()), capacities.copyTo(device()), flows), 3);
}

TEST_P(Cuts, CarryAsMuchAsEdmondsAndKarpFind) {
  const auto expectAsPlain = [](const auto& make, uint32_t seed) {
    const Capacities capacities = randomCapacities(make(Device::Cpu), seed);
    const auto topology = make(device());
    Flows flows;
    MaxFlow(topology, GetParam().options).cut(capacities.copyTo(device()), flows);
    EXPECT_EQ(flowValue(topology, capacities.copyTo(device()), flows), edmondsKarp(make(Device::Cpu), capacities))
        << seed;
  };
  for (uint32_t seed = 0; seed < 100; ++seed) expectAsPlain([&](Device on) { return randomGraph(on, seed, 60); }, seed);
  for (const int neighbours : {4, 8, 6, 26})
    expectAsPlain([&](Device on) { return randomLattice(on, 1, neighbours, false, 1); }, neighbours);
}

TEST_P(Cuts, RefuseWhatTheyCouldGetWrong) {
  const Graph graph = randomGraph(device(), 1, 20);
  const auto refusalOf = [&](int32_t arc, int32_t terminal) {
    Flows flows;
    const Capacities capacities{upload(device(), std::vector(graph.arcCount(), arc)),
                                upload(device(), std::vector(20, terminal))};
    return errorOf(Error::Kind::BadInput, [&] { MaxFlow(graph).cut(capacities, flows); });
  };
  EXPECT_THAT(refusalOf(-1, 0), HasSubstr("from 0 to 2^24"));
  EXPECT_THAT(refusalOf(kMostCapacity + 1, 0), HasSubstr("Scale them down"));
  EXPECT_THAT(refusalOf(1, INT32_MIN), HasSubstr("within 2^30"));
  EXPECT_THAT(errorOf(Error::Kind::BadInput,
                      [] {
                        Graph(upload<uint32_t>(device(), {0, 1, 1}), upload<uint32_t>(device(), {1}));
                      }),
              HasSubstr("one opposite"));
  EXPECT_THAT(errorOf(Error::Kind::BadInput, [] { Lattice::grid(device(), 8, {4, 4, 4}); }), HasSubstr("a depth of 1"));
}

}  // namespace
}  // namespace resurface

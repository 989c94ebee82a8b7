#include "tests/densify/graphs.h"

namespace resurface {
namespace {

template <class Topology>
LabelCosts randomCosts(const Topology& topology, uint32_t seed, std::vector<int32_t> pair, bool withColours = false) {
  Random random(seed);
  const auto labelCount = static_cast<int>(std::sqrt(pair.size()));
  std::vector<uint16_t> data(topology.nodeCount() * labelCount);
  for (uint16_t& cost : data) cost = random.below(withColours ? 3000 : 100);
  std::vector<int32_t> weights(topology.edgeCount());
  for (int32_t& weight : weights) weight = random.below(withColours ? 3 : 16);
  std::vector<Rgba> colours(withColours ? data.size() : 0);
  for (Rgba& colour : colours) colour = bitCast<Rgba>(random.bits());
  const Device device = topology.device();
  return {labelCount, upload(device, data), upload(device, weights), std::move(pair), upload(device, colours)};
}

// The least energy of any labelling in which each node has one of two labels.
int64_t bestOfAllChoices(const bench::PeerExpansion& judge, const std::vector<uint16_t>& first,
                         const std::vector<uint16_t>& second) {
  int64_t best = INT64_MAX;
  for (uint32_t choice = 0; choice < 1U << first.size(); ++choice) {
    std::vector<uint16_t> labels = first;
    for (size_t node = 0; node < labels.size(); ++node)
      labels[node] = (choice >> node & 1U) != 0 ? second[node] : first[node];
    best = std::min(best, judge.energyOf(labels));
  }
  return best;
}

DEVICE_SUITE(Moves);

TEST_P(Moves, NoExpansionOrSwapGainsAtTheEnd) {
  constexpr uint16_t kLabels = 4;
  for (uint32_t seed = 0; seed < 40; ++seed) {
    const bool swaps = seed % 2 == 1;
    // Swaps are exact for squares too, which are no metric.
    const auto costsOn = [&](const Graph& graph) {
      return randomCosts(graph, seed, truncatedDistances(kLabels, swaps ? 2 : 1, 2 + seed % 8), seed % 5 == 0);
    };
    const Graph graph = randomGraph(device(), seed, 9);
    Labelling labelling;
    minimiseEnergy(graph, costsOn(graph), {.swaps = swaps, .leastGain = 0}, labelling);
    const Graph onHost = randomGraph(Device::Cpu, seed, 9);
    const LabelCosts costs = costsOn(onHost);
    const bench::PeerExpansion judge(onHost, costs);
    const std::vector<uint16_t> labels = labelling.labels.download();
    ASSERT_EQ(labelling.energy, judge.energyOf(labels));
    for (uint16_t alpha = 0; alpha < kLabels; ++alpha) {
      for (int beta = 0; beta < (swaps ? alpha : 1); ++beta) {
        std::vector<uint16_t> moved = labels;
        for (uint16_t& label : moved) label = swaps && label != beta ? (label == alpha ? beta : label) : alpha;
        ASSERT_EQ(bestOfAllChoices(judge, labels, moved), labelling.energy) << seed;
      }
    }
  }
}

TEST_P(Moves, EveryFormOfExpansionReachesLibmaxflowsEnergy) {
  for (const int neighbours : {4, 8, 6, 26}) {
    const auto make = [&](Device on) {
      return Lattice::grid(on, neighbours, neighbours == 4 || neighbours == 8 ? Vec3i{70, 45, 1} : Vec3i{13, 16, 9});
    };
    const auto costsOn = [&](const Lattice& grid) {
      return randomCosts(grid, neighbours, truncatedDistances(6, 1, 3), neighbours == 8);
    };
    const LabelCosts costs = costsOn(make(Device::Cpu));
    bench::PeerExpansion peer(make(Device::Cpu), costs);
    peer.run(0);
    const Lattice grid = make(device());
    const auto labelsWith = [&](bool incremental, int levels) {
      Labelling labelling;
      minimiseEnergy(grid, costsOn(grid), {.incremental = incremental, .coarserLevels = levels, .leastGain = 0},
                     labelling);
      EXPECT_EQ(labelling.energy, peer.energyOf(labelling.labels.download()));
      EXPECT_NEAR(1.0 * labelling.energy / peer.energy(), 1, 0.005) << neighbours << " " << levels;
      return labelling.labels.download();
    };
    for (const int levels : {0, 2}) EXPECT_TRUE(labelsWith(true, levels) == labelsWith(false, levels));
  }
}

TEST_P(Moves, CostsThatAreNoMetricNeverRaiseTheEnergy) {
  const Lattice grid = Lattice::grid(device(), 4, {40, 40, 1});
  for (uint32_t seed = 0; seed < 5; ++seed) {
    const LabelCosts costs = randomCosts(grid, seed, truncatedDistances(8, 2, 20));
    Labelling labelling;
    minimiseEnergy(grid, costs, {.mostCycles = 0}, labelling);
    const int64_t start = labelling.energy;
    for (int cycle = 0; cycle < 4; ++cycle) {
      const int64_t before = labelling.energy;
      minimiseEnergy(grid, costs, {.mostCycles = 1}, labelling);
      EXPECT_LE(labelling.energy, before);
    }
    EXPECT_LT(labelling.energy, start * 9 / 10);
  }
}

TEST_P(Moves, TheNextFrameGetsTheSameLabelsWithTheLastOnesFlowsAsWithout) {
  const Lattice grid = Lattice::grid(device(), 4, {50, 40, 1});
  Labelling carried;
  minimiseEnergy(grid, randomCosts(grid, 1, truncatedDistances(5, 1, 2)), {}, carried);
  ASSERT_EQ(carried.flows.size(), 5U);
  Labelling fresh{carried.labels.copyTo(device()), 0, 0, {}};
  const LabelCosts next = randomCosts(grid, 2, truncatedDistances(5, 1, 2));
  minimiseEnergy(grid, next, {}, carried);
  minimiseEnergy(grid, next, {.incremental = false}, fresh);
  EXPECT_TRUE(carried.labels.download() == fresh.labels.download());
}

TEST_P(Moves, RefuseCostsThatNoCutCanHold) {
  const Graph graph = randomGraph(device(), 1, 30);
  const auto refusalOf = [&](std::vector<int32_t> pair) {
    Labelling labelling;
    return errorOf(Error::Kind::BadInput, [&] { minimiseEnergy(graph, randomCosts(graph, 1, pair), {}, labelling); });
  };
  EXPECT_THAT(refusalOf({0, 1, 2, 0}), HasSubstr("symmetric"));
  EXPECT_THAT(refusalOf({1, 0, 0, 1}), HasSubstr("0 between equal labels"));
  EXPECT_THAT(refusalOf({0, -1, -1, 0}), HasSubstr("not negative"));
  EXPECT_THAT(refusalOf({0, INT32_MAX, INT32_MAX, 0}), HasSubstr("Scale them down"));
}

}  // namespace
}  // namespace resurface

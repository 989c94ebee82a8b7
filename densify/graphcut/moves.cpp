#include "densify/graphcut/moves.h"

#include <algorithm>
#include <bit>

#include "densify/graphcut/moves_math.h"
#include "densify/graphcut/pyramid.h"
#include "gpu/base/error.h"
#include "gpu/launch/launch.h"

namespace resurface {
namespace {

constexpr int kMaxLabels = 4096;  // the table of pair costs grows with its square
// If a flow per label would take more than this, the labels share one. That changes the time, and never the result.
constexpr size_t kMaxFlowBytes = size_t{1} << 30;

void requireOfCosts(bool holds, const std::string& rule) {
  if (!holds) throw Error(Error::Kind::BadInput, "the costs of a labelling are refused: " + rule);
}

template <class View>
kernels::EnergyView<View> energyOver(const View& view, const LabelCosts& costs, const int32_t* pair) {
  return {view, costs.labelCount,     costs.data.data(), costs.weights.data(),
          pair, costs.colours.data(), costs.dataWeight};
}

template <class Topology>
void checkShapes(const Topology& topology, const LabelCosts& costs, const Labelling& labelling) {
  const int count = costs.labelCount;
  requireOfCosts(count >= 1 && count <= kMaxLabels, "there must be 1 to 4096 labels.");
  requireOfCosts(costs.data.size() == count * topology.nodeCount() && costs.weights.size() == topology.edgeCount() &&
                     std::ssize(costs.pair) == int64_t{count} * count && costs.dataWeight >= 0 &&
                     (costs.colours.empty() || costs.colours.size() == costs.data.size()) &&
                     (labelling.labels.empty() || labelling.labels.size() == topology.nodeCount()),
                 "their sizes must fit the graph and the labels.");
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b <= a; ++b) {
      const int32_t cost = costs.pair[a * count + b];
      requireOfCosts(
          cost == costs.pair[b * count + a] && (a == b ? cost == 0 : cost >= 0),
          "pair costs must be symmetric, not negative, and 0 between equal labels, or no cut can hold them.");
    }
  }
}

template <class Topology>
class MoveSolver {
 public:
  MoveSolver(const Topology& topology, const LabelCosts& costs, Labelling& labelling)
      : topology_(topology),
        costs_(costs),
        labelling_(labelling),
        pair_(upload(topology.device(), costs.pair)),
        capacities_(Capacities::zeros(topology)),
        solver_(topology) {
    if (labelling.labels.empty()) labelling.labels = Buffer<uint16_t>::zeros(device(), topology.nodeCount());
  }

  [[nodiscard]] bool isInRange() const {
    const int64_t maxPairCost =
        int64_t{std::ranges::max(costs_.pair)} + (costs_.colours.empty() ? 0 : kernels::kMaxColourCost);
    auto faults = Buffer<uint32_t>::zeros(device(), 1);
    withEnergy([&]<class View>(const kernels::EnergyView<View>& energy) {
      gpu::forEach(device(), topology_.nodeCount(),
                   kernels::CheckEnergy<View>{energy, maxPairCost, labelling_.labels.data(), faults.data()});
    });
    return faults.read(0) == 0;
  }

  void run(const MoveOptions& options, const Progress& progress) {
    const std::vector<int> order = orderOfLabels(costs_.labelCount);
    const bool hasFlowPerLabel = options.incremental && !options.swaps &&
                                 order.size() * topology_.edgeCount() * sizeof(int32_t) <= kMaxFlowBytes;
    labelling_.flows.resize(hasFlowPerLabel ? order.size() : 1);
    labelling_.energy = energy();
    const Flows* last = nullptr;
    for (labelling_.cycles = 0; labelling_.cycles < options.mostCycles;) {
      for (size_t i = 0; i < order.size(); ++i) {
        for (size_t j = 0; options.swaps && j < i; ++j) makeMove({order[i], order[j]}, nullptr, labelling_.flows[0]);
        if (!options.swaps) {
          Flows& flows = labelling_.flows[hasFlowPerLabel ? order[i] : 0];
          const Flows* start = flows.size() == topology_.edgeCount() ? &flows : last;
          makeMove({order[i], kernels::kOwnLabel}, options.incremental ? start : nullptr, flows);
          last = &flows;
        }
        if (progress) progress(i + 1, order.size());
      }
      ++labelling_.cycles;
      const int64_t before = std::exchange(labelling_.energy, energy());
      if (static_cast<double>(before - labelling_.energy) <= options.leastGain * static_cast<double>(labelling_.energy))
        break;
    }
  }

 private:
  [[nodiscard]] Device device() const { return topology_.device(); }

  template <class Work>
  void withEnergy(const Work& work) const {
    topology_.withView([&](const auto& view) { work(energyOver(view, costs_, pair_.data())); });
  }

  [[nodiscard]] int64_t energy() const {
    auto total = Buffer<int64_t>::zeros(device(), 1);
    withEnergy([&]<class View>(const kernels::EnergyView<View>& energy) {
      gpu::forEach(device(), topology_.nodeCount() / kernels::SumEnergy<View>::kRun + 1,
                   kernels::SumEnergy<View>{energy, labelling_.labels.data(), total.data()});
    });
    return total.read(0);
  }

  void makeMove(kernels::LabelMove move, const Flows* start, Flows& flows) {
    if (flows.size() != topology_.edgeCount()) flows = Flows::zeros(device(), topology_.edgeCount());
    withEnergy([&]<class View>(const kernels::EnergyView<View>& energy) {
      gpu::forEach(
          device(), topology_.nodeCount(),
          kernels::BuildMove<View>{energy, labelling_.labels.data(), move, start == nullptr ? nullptr : start->data(),
                                   capacities_.arcs.data(), capacities_.terminals.data(), flows.data()});
    });
    const Buffer<uint8_t>& sinkSide = solver_.cutUnchecked(capacities_, flows);
    gpu::forEach(device(), topology_.nodeCount(), kernels::ApplyMove{move, sinkSide.data(), labelling_.labels.data()});
  }

  const Topology& topology_;
  const LabelCosts& costs_;
  Labelling& labelling_;
  Buffer<int32_t> pair_;
  Capacities capacities_;
  MaxFlow<Topology> solver_;
};

// Returns false if the costs are out of range.
template <class Topology>
bool moveUntilConverged(const Topology& topology, const LabelCosts& costs, const MoveOptions& options,
                        Labelling& labelling, const Progress& progress) {
  MoveSolver solver(topology, costs, labelling);
  if (!solver.isInRange()) return false;
  solver.run(options, progress);
  return true;
}

// Multi-resolution expansion: starts from the labels and flows of a coarser grid. Each level's costs are sums of the
// finer one's, so a level that would overflow is left out.
void startFromCoarser(const Lattice& grid, const LabelCosts& costs, MoveOptions options, Labelling& labelling) {
  const int children = grid.isFlat() ? 4 : 8;
  if (options.coarserLevels-- <= 0 || !labelling.labels.empty() || costs.dataWeight > kMostCapacity) return;
  const Device device = grid.device();
  const Halving halving(grid);
  const size_t entries = halving.coarse().nodeCount() * costs.labelCount;
  LabelCosts sums{costs.labelCount,
                  {device, entries},
                  halving.sumArcs(costs.weights),
                  costs.pair,
                  {device, costs.colours.empty() ? 0 : entries},
                  costs.dataWeight * children};
  grid.withView([&]<int N>(const kernels::LatticeView<N>& view) {
    gpu::forEachPixel(device, static_cast<int>(halving.coarse().nodeCount()), costs.labelCount,
                      kernels::AverageData<N>{{view, halving.coarse().view<N>()},
                                              energyOver(view, costs, nullptr),
                                              sums.data.data(),
                                              sums.colours.data()});
  });
  Labelling coarse;
  startFromCoarser(halving.coarse(), sums, options, coarse);
  if (!moveUntilConverged(halving.coarse(), sums, options, coarse, {})) return;
  labelling.labels = Buffer<uint16_t>(device, grid.nodeCount());
  grid.withView([&]<int N>(const kernels::LatticeView<N>& view) {
    gpu::forEach(
        device, grid.nodeCount(),
        kernels::InheritLabels<N>{{view, halving.coarse().view<N>()}, coarse.labels.data(), labelling.labels.data()});
  });
  if (!options.incremental || coarse.flows.size() * grid.edgeCount() * sizeof(int32_t) > kMaxFlowBytes) return;
  labelling.flows.clear();
  for (const Flows& flows : coarse.flows) {
    labelling.flows.push_back(flows.empty() ? Flows() : halving.spreadFlows(flows, sums.weights, costs.weights));
  }
}

constexpr const char* kRangeRule =
    "starting labels must exist, and weights be 0 or more and times the largest pair cost at most 2^23. Scale them "
    "down.";

}  // namespace

std::vector<int32_t> truncatedDistances(int labelCount, int power, int32_t maximum) {
  std::vector<int32_t> costs;
  for (int a = 0; a < labelCount; ++a) {
    for (int b = 0; b < labelCount; ++b)
      costs.push_back(std::min(power == 1 ? magnitude(a - b) : square(a - b), maximum));
  }
  return costs;
}

std::vector<int> orderOfLabels(int labelCount) {
  std::vector<int> order;
  for (int stride = static_cast<int>(std::bit_floor<unsigned>(labelCount)); stride >= 1; stride /= 2) {
    for (int label = stride; label < labelCount; label += 2 * stride) order.push_back(label);
  }
  order.push_back(0);
  return order;
}

void minimiseEnergy(const Lattice& lattice, const LabelCosts& costs, const MoveOptions& options, Labelling& labelling,
                    const Progress& progress) {
  checkShapes(lattice, costs, labelling);
  startFromCoarser(lattice, costs, options, labelling);
  requireOfCosts(moveUntilConverged(lattice, costs, options, labelling, progress), kRangeRule);
}

void minimiseEnergy(const Graph& graph, const LabelCosts& costs, const MoveOptions& options, Labelling& labelling,
                    const Progress& progress) {
  checkShapes(graph, costs, labelling);
  requireOfCosts(moveUntilConverged(graph, costs, options, labelling, progress), kRangeRule);
}

}  // namespace resurface

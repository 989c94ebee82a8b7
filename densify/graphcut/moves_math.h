// The kernels of alpha-expansion and alpha-beta swap: the MRF's energy, and the graph of each move.
#pragma once

#include "densify/graphcut/pyramid_math.h"
#include "gpu/base/atomic.h"
#include "gpu/memory/image.h"

namespace resurface::kernels {

inline constexpr int32_t kMaxColourCost = 2 * 3 * 255;  // two ends of an edge, and three channels

template <class View>
struct EnergyView {
  View view;
  int labelCount;
  const uint16_t* data;
  const int32_t* weights;
  const int32_t* pair;
  const Rgba* colours;
  int32_t dataWeight;

  [[nodiscard]] RS_SHARED size_t at(int label, uint32_t node) const {
    return static_cast<size_t>(label) * view.nodeCount() + node;
  }
  [[nodiscard]] RS_SHARED int32_t dataCost(uint32_t node, int label) const {
    return dataWeight * data[at(label, node)];
  }

  [[nodiscard]] RS_SHARED int32_t smoothnessCost(uint32_t node, const Arc& arc, int a, int b) const {
    int32_t cost = pair[a * labelCount + b];
    for (int end = 0; colours != nullptr && end < 2; ++end) {
      const Rgba first = colours[at(a, end == 0 ? node : arc.head)];
      const Rgba second = colours[at(b, end == 0 ? node : arc.head)];
      cost += magnitude(first.r - second.r) + magnitude(first.g - second.g) + magnitude(first.b - second.b);
    }
    return weights[arc.edge] * cost;
  }
};

// Checks that every move's capacities will be in range.
template <class View>
struct CheckEnergy {
  EnergyView<View> energy;
  int64_t maxPairCost;
  const uint16_t* labels;
  uint32_t* faults;

  RS_SHARED void operator()(uint32_t node) const {
    bool isFaulty = labels[node] >= energy.labelCount;
    int64_t total = int64_t{energy.dataWeight} * UINT16_MAX;
    energy.view.forEachArc(node, [&](const Arc& arc) {
      const int64_t maximum = energy.weights[arc.edge] * maxPairCost;
      isFaulty |= maximum < 0 || maximum > kMostCapacity / 2;
      total += isFaulty ? 0 : maximum;
    });
    if (isFaulty || total > kMostTerminal) gpu::storeShared(faults, 1U);
  }
};

template <class View>
struct SumEnergy {
  static constexpr uint32_t kRun = 8;

  EnergyView<View> energy;
  const uint16_t* labels;
  int64_t* total;

  RS_SHARED void operator()(uint32_t run) const {
    int64_t sum = 0;
    for (uint32_t node = run * kRun; node < lesser((run + 1) * kRun, energy.view.nodeCount()); ++node) {
      sum += energy.dataCost(node, labels[node]);
      energy.view.forEachArc(node, [&](const Arc& arc) {
        if (arc.isForward) sum += energy.smoothnessCost(node, arc, labels[node], labels[arc.head]);
      });
    }
    gpu::fetchAdd(total, sum);
  }
};

inline constexpr int kOwnLabel = -1;

// The source's side takes alpha. The sink's side takes beta, or in an expansion keeps its own label. Few nodes want
// alpha, so this way round there is little excess to push, and it is never far from the sink.
struct LabelMove {
  int alpha;
  int beta;

  [[nodiscard]] RS_SHARED bool involves(int label) const {
    return beta == kOwnLabel ? label != alpha : label == alpha || label == beta;
  }
};

// Writes a move's capacities, and its starting flow: `start` clamped to them, or 0 if that is null.
template <class View>
struct BuildMove {
  EnergyView<View> energy;
  const uint16_t* labels;
  LabelMove move;
  const int32_t* start;
  int32_t* arcs;
  int32_t* terminals;
  int32_t* flows;

  // An edge's costs as a gain for this end taking alpha, and the capacities out of it and into it.
  struct EdgeTerms {
    int32_t gain, out, in;
  };

  [[nodiscard]] RS_SHARED EdgeTerms ofExpansion(uint32_t node, const Arc& arc, int own, int other) const {
    const int32_t bothKeep = energy.smoothnessCost(node, arc, own, other);
    int32_t ownTakes = energy.smoothnessCost(node, arc, move.alpha, other);
    int32_t otherTakes = energy.smoothnessCost(node, arc, own, move.alpha);
    // A term that is not submodular is made so by raising the two mixed costs.
    const int32_t shortfall = greater(bothKeep - ownTakes - otherTakes, 0);
    const int32_t odd = arc.isForward ? 1 : 0;  // which end gets the larger half
    ownTakes += (shortfall + odd) / 2;
    otherTakes += (shortfall + 1 - odd) / 2;
    // The two ends share what both taking alpha saves, as evenly as leaves no capacity below 0.
    const int32_t gain = clampTo((bothKeep + odd) / 2, bothKeep - ownTakes, otherTakes);
    return {gain, ownTakes - bothKeep + gain, otherTakes - gain};
  }

  [[nodiscard]] RS_SHARED EdgeTerms ofSwap(uint32_t node, const Arc& arc, int own, int other) const {
    if (!move.involves(own)) return {};
    if (!move.involves(other))
      return {energy.smoothnessCost(node, arc, move.beta, other) - energy.smoothnessCost(node, arc, move.alpha, other),
              0, 0};
    const int32_t splitCost = energy.smoothnessCost(node, arc, move.alpha, move.beta);
    return {0, splitCost, splitCost};
  }

  RS_SHARED void operator()(uint32_t node) const {
    const int own = labels[node];
    const bool isExpansion = move.beta == kOwnLabel;
    int32_t gain = energy.dataCost(node, isExpansion ? own : move.beta) - energy.dataCost(node, move.alpha);
    energy.view.forEachArc(node, [&](const Arc& arc) {
      const int other = labels[arc.head];
      const EdgeTerms terms = isExpansion ? ofExpansion(node, arc, own, other) : ofSwap(node, arc, own, other);
      gain += terms.gain;
      arcs[arc.index] = terms.out;
      if (arc.isForward) flows[arc.edge] = start == nullptr ? 0 : clampTo(start[arc.edge], -terms.in, terms.out);
    });
    terminals[node] = move.involves(own) ? gain : -1;
  }
};

struct ApplyMove {
  LabelMove move;
  const uint8_t* sinkSide;
  uint16_t* labels;

  RS_SHARED void operator()(uint32_t node) const {
    if (!move.involves(labels[node]) || (sinkSide[node] != 0 && move.beta == kOwnLabel)) return;
    labels[node] = sinkSide[node] != 0 ? move.beta : move.alpha;
  }
};

// A coarse node's data is the mean of its children's, and its colours are those of one of them.
template <int N>
struct AverageData {
  GridPair<N> grids;
  EnergyView<LatticeView<N>> energy;
  uint16_t* data;
  Rgba* colours;

  RS_SHARED void operator()(int node, int label) const {
    const size_t index = static_cast<size_t>(label) * grids.coarse.nodeCount() + node;
    int sum = 0;
    Rgba colour{};
    grids.forEachChild(node, [&](uint32_t child, const Vec3i&) {
      sum += energy.data[energy.at(label, child)];
      if (colours != nullptr) colour = energy.colours[energy.at(label, child)];
    });
    data[index] = (sum + GridPair<N>::kChildren / 2) / GridPair<N>::kChildren;
    if (colours != nullptr) colours[index] = colour;
  }
};

template <int N>
struct InheritLabels {
  GridPair<N> grids;
  const uint16_t* coarseLabels;
  uint16_t* labels;

  RS_SHARED void operator()(uint32_t node) const {
    const Vec3i position = grids.fine.placeOf(node);
    labels[node] = grids.fine.holds(position) ? coarseLabels[grids.coarse.nodeAt(grids.parentOf(position))] : 0;
  }
};

}  // namespace resurface::kernels

// Cuts and alpha-expansion on libmaxflow, to compare with. The tests use it too. Everything here is on the host.
#pragma once

#include <maxflow.h>

#include <chrono>

#include "densify/graphcut/moves.h"

namespace resurface::bench {

// visit(node, its forward arc) for every edge.
template <class Topology, class Visit>
void forEachEdge(const Topology& topology, const Visit& visit) {
  topology.withView([&](const auto& view) {
    for (uint32_t node = 0; node < view.nodeCount(); ++node) {
      view.forEachArc(node, [&](const kernels::Arc& arc) {
        if (arc.isForward) visit(static_cast<int>(node), arc);
      });
    }
  });
}

template <class Topology>
int64_t costOfCut(const Topology& topology, const Capacities& capacities, const std::vector<uint8_t>& sinkSide) {
  int64_t cost = 0;
  for (size_t node = 0; node < sinkSide.size(); ++node) {
    cost += std::max(sinkSide[node] != 0 ? capacities.terminals.data()[node] : -capacities.terminals.data()[node], 0);
  }
  forEachEdge(topology, [&](int node, const kernels::Arc& arc) {
    if (sinkSide[node] != sinkSide[arc.head])
      cost += capacities.arcs.data()[sinkSide[node] == 0 ? arc.index : arc.opposite];
  });
  return cost;
}

inline double secondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

struct PeerCut {
  std::vector<uint8_t> sinkSide;  // its sink tree, which is exactly the nodes that can still reach the sink
  int64_t flow;                   // with int capacities, right only in its low 32 bits
  double seconds;                 // without building the graph
};

template <class Capacity = int, class Topology>
PeerCut peerCut(const Topology& topology, const Capacities& capacities) {
  using Peer = maxflow::Graph<Capacity, Capacity, Capacity>;
  const auto count = static_cast<int>(topology.nodeCount());
  Peer peer(count, static_cast<int>(topology.arcCount() / 2));
  peer.add_node(count);
  for (int node = 0; node < count; ++node) {
    peer.add_tweights(node, std::max(capacities.terminals.data()[node], 0),
                      std::max(-capacities.terminals.data()[node], 0));
  }
  const int32_t* arcs = capacities.arcs.data();
  forEachEdge(topology, [&](int node, const kernels::Arc& arc) {
    if (arcs[arc.index] + arcs[arc.opposite] > 0) peer.add_edge(node, arc.head, arcs[arc.index], arcs[arc.opposite]);
  });
  const auto start = std::chrono::steady_clock::now();
  PeerCut cut{{}, static_cast<int64_t>(peer.maxflow()), secondsSince(start)};
  for (int node = 0; node < count; ++node)
    cut.sinkSide.push_back(peer.what_segment(node, Peer::SOURCE) == Peer::SINK ? 1 : 0);
  return cut;
}

// Textbook expansion (Kolmogorov and Zabih 2004) from label 0, in our order of labels. Terms that a cut cannot hold
// are truncated as in the Middlebury study (Szeliski et al. 2008), and a move is kept only if it gains.
class PeerExpansion {
 public:
  template <class Topology>
  PeerExpansion(const Topology& topology, const LabelCosts& costs)
      : costs_(costs),
        labels_(topology.nodeCount()),
        peer_(static_cast<int>(topology.nodeCount()), static_cast<int>(topology.arcCount() / 2)) {
    forEachEdge(topology, [&](int node, const kernels::Arc& arc) {
      if (costs.weights.data()[arc.edge] > 0)
        edges_.push_back({node, static_cast<int>(arc.head), costs.weights.data()[arc.edge]});
    });
    energy_ = energyOf(labels_);
  }

  [[nodiscard]] const std::vector<uint16_t>& labels() const { return labels_; }
  [[nodiscard]] int64_t energy() const { return energy_; }

  [[nodiscard]] int64_t energyOf(const std::vector<uint16_t>& labels) const {
    int64_t sum = 0;
    for (size_t node = 0; node < labels.size(); ++node) sum += ofNode(node, labels[node]);
    for (const Edge& edge : edges_) sum += ofEdge(edge, labels[edge.first], labels[edge.second]);
    return sum;
  }

  // Cycles until one gains no more than this share of the energy.
  void run(double leastGain) {
    for (int64_t before = INT64_MAX;
         static_cast<double>(before - energy_) > leastGain * static_cast<double>(energy_);) {
      before = energy_;
      for (const int label : orderOfLabels(costs_.labelCount)) expand(label);
    }
  }

 private:
  struct Edge {
    int first, second, weight;
  };

  [[nodiscard]] int ofNode(size_t node, int label) const {
    return costs_.dataWeight * costs_.data.data()[label * labels_.size() + node];
  }

  [[nodiscard]] int ofEdge(const Edge& edge, int a, int b) const {
    if (a == b) return 0;
    int cost = costs_.pair[a * costs_.labelCount + b];
    if (costs_.colours.empty()) return edge.weight * cost;
    for (const int node : {edge.first, edge.second}) {
      const Rgba one = costs_.colours.data()[a * labels_.size() + node];
      const Rgba other = costs_.colours.data()[b * labels_.size() + node];
      cost += std::abs(one.r - other.r) + std::abs(one.g - other.g) + std::abs(one.b - other.b);
    }
    return edge.weight * cost;
  }

  // The sink's side takes alpha.
  void expand(int alpha) {
    const auto count = static_cast<int>(labels_.size());
    peer_.reset();
    peer_.add_node(count);
    for (int node = 0; node < count; ++node) peer_.add_tweights(node, ofNode(node, alpha), ofNode(node, labels_[node]));
    for (const Edge& edge : edges_) {
      const int first = labels_[edge.first];
      const int second = labels_[edge.second];
      int neither = ofEdge(edge, first, second);
      int onlyFirst = ofEdge(edge, alpha, second);
      int onlySecond = ofEdge(edge, first, alpha);
      const int surplus = std::max(neither - onlyFirst - onlySecond, 0);
      neither -= surplus / 3;
      onlyFirst += surplus / 3;
      onlySecond += surplus - surplus / 3 * 2;
      // As much as may be stays in the edge: terminals that cancel over a distance make for long paths.
      const int shift = std::clamp(0, neither - onlyFirst, onlySecond);
      peer_.add_tweights(edge.first, 0, shift);
      peer_.add_tweights(edge.second, 0, neither - shift);
      if (onlyFirst + onlySecond > neither)
        peer_.add_edge(edge.first, edge.second, onlySecond - shift, onlyFirst - neither + shift);
    }
    peer_.maxflow();
    std::vector<uint16_t> moved = labels_;
    for (int node = 0; node < count; ++node) {
      if (peer_.what_segment(node) == maxflow::Graph_III::SINK) moved[node] = alpha;
    }
    const int64_t energy = energyOf(moved);
    if (energy >= energy_) return;
    energy_ = energy;
    labels_ = std::move(moved);
  }

  const LabelCosts& costs_;
  std::vector<Edge> edges_;
  std::vector<uint16_t> labels_;
  int64_t energy_;
  maxflow::Graph_III peer_;
};

}  // namespace resurface::bench

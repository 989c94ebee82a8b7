// The kernels of push-relabel (Goldberg and Tarjan 1988) on a general graph.
#pragma once

#include "densify/graphcut/max_flow_math.h"

namespace resurface::kernels {

inline constexpr uint32_t kUnreachable = 0xffffffffU;

struct ResidualGraph {
  uint32_t nodeCount;
  const uint32_t* firstArcs;
  const uint32_t* heads;
  const uint32_t* opposites;
  int32_t* residuals;
  int64_t* excesses;  // negative while a node's link to the sink has residual capacity
  uint32_t* heights;  // lower bounds on the number of residual arcs to a node with negative excess
};

struct NodeList {
  uint32_t* nodes;
  uint32_t* count;

  RS_SHARED void append(uint32_t node) const { nodes[gpu::fetchAdd(count, 1U)] = node; }
};

struct LoadResiduals {
  ResidualGraph graph;
  const int32_t* capacities;
  const int32_t* terminals;
  const int32_t* flows;

  RS_SHARED void operator()(uint32_t node) const {
    const GraphView view{graph.nodeCount, graph.firstArcs, graph.heads, graph.opposites};
    view.forEachArc(node,
                    [&](const Arc& arc) { graph.residuals[arc.index] = capacities[arc.index] - arc.flowIn(flows); });
    graph.excesses[node] = excessAt(view, node, terminals, flows);
  }
};

// Global relabelling is a breadth-first search from the sink. StartSearch makes its first frontier, and AdvanceSearch
// each later one.
struct StartSearch {
  ResidualGraph graph;
  NodeList frontier;

  RS_SHARED void operator()(uint32_t node) const {
    graph.heights[node] = graph.excesses[node] < 0 ? 0 : kUnreachable;
    if (graph.excesses[node] < 0) frontier.append(node);
  }
};

struct AdvanceSearch {
  ResidualGraph graph;
  const uint32_t* frontier;
  uint32_t height;
  NodeList next;

  RS_SHARED void operator()(uint32_t i) const {
    for (uint32_t arc = graph.firstArcs[frontier[i]]; arc < graph.firstArcs[frontier[i] + 1]; ++arc) {
      uint32_t* other = &graph.heights[graph.heads[arc]];
      if (gpu::loadShared(other) != kUnreachable || graph.residuals[graph.opposites[arc]] == 0) continue;
      if (gpu::replaceIfEqual(other, kUnreachable, height)) next.append(graph.heads[arc]);
    }
  }
};

struct ListActive {
  ResidualGraph graph;
  NodeList active;

  RS_SHARED void operator()(uint32_t node) const {
    if (graph.excesses[node] > 0 && graph.heights[node] != kUnreachable) active.append(node);
  }
};

// Heights stand still during this launch, so only the higher end of an arc touches its residuals.
// Whoever lifts an excess above 0 lists that node, and a node lists itself if it never got down to 0.
struct Push {
  ResidualGraph graph;
  const uint32_t* active;
  NodeList next;

  RS_SHARED void operator()(uint32_t i) const {
    const uint32_t node = active[i];
    const uint32_t height = graph.heights[node];
    if (height == kUnreachable) return;
    const int64_t available = gpu::loadShared(&graph.excesses[node]);
    int64_t sent = 0;
    for (uint32_t arc = graph.firstArcs[node]; arc < graph.firstArcs[node + 1] && sent < available; ++arc) {
      const uint32_t other = graph.heads[arc];
      if (graph.heights[other] >= height || graph.residuals[arc] == 0) continue;
      const int64_t amount = lesser<int64_t>(available - sent, graph.residuals[arc]);
      graph.residuals[arc] -= static_cast<int32_t>(amount);
      graph.residuals[graph.opposites[arc]] += static_cast<int32_t>(amount);
      sent += amount;
      const int64_t before = gpu::fetchAdd(&graph.excesses[other], amount);
      if (before <= 0 && before + amount > 0) next.append(other);
    }
    if (gpu::fetchAdd(&graph.excesses[node], -sent) > sent) next.append(node);
  }
};

// A neighbour may be relabelled at the same time. Heights only grow, so its old height still gives a valid bound.
struct Relabel {
  ResidualGraph graph;
  const uint32_t* active;

  RS_SHARED void operator()(uint32_t i) const {
    const uint32_t node = active[i];
    uint32_t lowest = kUnreachable;
    for (uint32_t arc = graph.firstArcs[node]; arc < graph.firstArcs[node + 1]; ++arc) {
      if (graph.residuals[arc] > 0) lowest = lesser(lowest, gpu::loadShared(&graph.heights[graph.heads[arc]]));
    }
    gpu::storeShared(&graph.heights[node], lowest >= graph.nodeCount ? kUnreachable : lowest + 1);
  }
};

struct StoreCut {
  ResidualGraph graph;
  const int32_t* capacities;
  int32_t* flows;
  uint8_t* sinkSide;

  RS_SHARED void operator()(uint32_t node) const {
    for (uint32_t arc = graph.firstArcs[node]; arc < graph.firstArcs[node + 1]; ++arc)
      flows[arc] = capacities[arc] - graph.residuals[arc];
    sinkSide[node] = graph.heights[node] != kUnreachable ? 1 : 0;
  }
};

}  // namespace resurface::kernels

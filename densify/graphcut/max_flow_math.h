// The kernels that all max-flow solvers share: checking capacities, clamping a starting flow, and summing the flow.
#pragma once

#include "densify/graphcut/max_flow.h"
#include "gpu/base/atomic.h"

namespace resurface::kernels {

template <class View>
RS_SHARED int64_t excessAt(const View& view, uint32_t node, const int32_t* terminals, const int32_t* flows) {
  int64_t excess = terminals[node];
  view.forEachArc(node, [&](const Arc& arc) { excess -= arc.flowIn(flows); });
  return excess;
}

struct CheckRange {
  static constexpr size_t kRun = 16;

  const int32_t* values;
  size_t count;
  int32_t minimum, maximum;
  uint32_t* faults;

  RS_SHARED void operator()(uint32_t run) const {
    uint32_t highest = 0;  // measured from `minimum`, so that values below it wrap round to large ones
    const auto see = [&](size_t i) { highest = greater(highest, static_cast<uint32_t>(values[i]) - minimum); };
    if ((run + 1) * kRun <= count) {
      for (size_t i = 0; i < kRun; ++i) see(run * kRun + i);
    } else {
      for (size_t i = run * kRun; i < count; ++i) see(i);
    }
    if (highest > static_cast<uint32_t>(maximum) - minimum) gpu::storeShared(faults, 1U);
  }
};

// Clamps each flow to its edge's capacities.
template <class View>
struct ClampFlows {
  View view;
  const int32_t* arcs;
  int32_t* flows;

  RS_SHARED void operator()(uint32_t node) const {
    view.forEachArc(node, [&](const Arc& arc) {
      if (arc.isForward && flows[arc.edge] != 0)
        flows[arc.edge] = clampTo(flows[arc.edge], -arcs[arc.opposite], arcs[arc.index]);
    });
  }
};

// Each call sums a run of nodes, which keeps the atomics few.
template <class View>
struct SumFlow {
  static constexpr uint32_t kRun = 16;

  View view;
  const int32_t* terminals;
  const int32_t* flows;
  int64_t* total;

  RS_SHARED void operator()(uint32_t run) const {
    int64_t sum = 0;
    for (uint32_t node = run * kRun; node < lesser((run + 1) * kRun, view.nodeCount()); ++node) {
      sum += greater(terminals[node], 0) - greater<int64_t>(excessAt(view, node, terminals, flows), 0);
    }
    gpu::fetchAdd(total, sum);
  }
};

}  // namespace resurface::kernels

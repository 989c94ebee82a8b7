// Minimum cuts by parallel push-relabel with global relabelling (Goldberg and Tarjan 1988; Vineet and Narayanan,
// "CUDA Cuts", 2008).
#pragma once

#include "gpu/buffer.h"

namespace resurface {

// Node i's arcs are firstArcs[i] to firstArcs[i + 1]. Every arc needs one opposite arc, if only of capacity 0,
// and the two capacities must sum to less than 2^31. At most one arc leads from one node to another.
struct FlowGraph {
  Buffer<uint32_t> firstArcs;
  Buffer<uint32_t> heads;
  Buffer<int32_t> capacities;
  Buffer<int64_t> terminals;  // capacity from the source, less capacity to the sink
};

// 1 for the nodes that can still reach the sink after a maximum flow, else 0. Flows differ from run to run,
// but this set does not: it is the smallest sink side of any minimum cut.
Buffer<uint8_t> sinkSideOfMinimumCut(FlowGraph graph);

}  // namespace resurface

// The kernels of "CUDA Cuts" as the paper has them, to compare with each other and with ours.
#pragma once

#include "densify/graphcut/max_flow.h"

namespace resurface::bench {

enum class PaperPush {
  Atomic,      // one kernel adds to the neighbours' excess with atomics
  PushAndPull  // one kernel sets the amounts aside, and a second collects them
};

// The sink's side of a grid with 8 neighbours on the GPU. A global relabelling follows each `relabels` local ones,
// and each of those `pushes` pushes.
Buffer<uint8_t> cutAsInThePaper(const Lattice& grid, const Capacities& capacities, PaperPush push, int pushes,
                                int relabels);

}  // namespace resurface::bench

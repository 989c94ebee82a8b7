#include "gpu/launch/launch_cuda.cuh"
#include "tools/bench/cut_variants.h"

namespace resurface::bench {
namespace {

using kernels::Arc;

constexpr uint32_t kFar = 0x7fffffffU;

struct Preflow {
  kernels::LatticeView<8> grid;
  int32_t* residuals;
  int32_t* excesses;
  uint32_t* heights;
  int32_t* setAside;  // per arc; null for atomic pushes

  __device__ bool isActive(uint32_t node) const { return excesses[node] > 0 && heights[node] != kFar; }

  __device__ uint32_t heightAboveNeighbours(uint32_t node) const {
    uint32_t lowest = kFar - 1;
    grid.forEachArc(node, [&](const Arc& arc) {
      if (residuals[arc.index] > 0) lowest = min(lowest, heights[arc.head]);
    });
    return lowest + 1;
  }
};

struct PushStep : Preflow {
  __device__ void operator()(uint32_t node) const {
    if (!isActive(node)) return;
    const int32_t held = excesses[node];
    int32_t left = held;
    grid.forEachArc(node, [&](const Arc& arc) {
      const int32_t amount = heights[arc.head] < heights[node] ? min(left, residuals[arc.index]) : 0;
      if (amount == 0) return;
      left -= amount;
      residuals[arc.index] -= amount;
      residuals[arc.opposite] += amount;
      if (setAside == nullptr) {
        atomicAdd(&excesses[arc.head], amount);
      } else {
        setAside[arc.opposite] = amount;
      }
    });
    if (setAside == nullptr) {
      atomicAdd(&excesses[node], left - held);
    } else {
      excesses[node] = left;
    }
  }
};

struct PullStep : Preflow {
  __device__ void operator()(uint32_t node) const {
    for (int direction = 0; direction < 8; ++direction) {
      int32_t& amount = setAside[grid.arcAt(node, direction)];
      if (amount == 0) continue;
      excesses[node] += amount;
      amount = 0;
    }
  }
};

struct RelabelStep : Preflow {
  __device__ void operator()(uint32_t node) const {
    if (isActive(node)) heights[node] = heightAboveNeighbours(node);
  }
};

enum Flag { Lowered, FoundActive };

struct SearchStep : Preflow {
  bool starts;
  uint32_t* flags;

  __device__ void operator()(uint32_t node) const {
    const uint32_t height = starts ? (excesses[node] < 0 ? 0 : kFar) : heightAboveNeighbours(node);
    if (!starts && height >= heights[node]) return;
    heights[node] = height;
    flags[Lowered] = 1;
    if (isActive(node)) flags[FoundActive] = 1;
  }
};

struct SideStep : Preflow {
  uint8_t* sinkSide;

  __device__ void operator()(uint32_t node) const { sinkSide[node] = heights[node] != kFar ? 1 : 0; }
};

}  // namespace

Buffer<uint8_t> cutAsInThePaper(const Lattice& grid, const Capacities& capacities, PaperPush push, int pushes,
                                int relabels) {
  constexpr int kStepsPerLook = 16;  // of the search, between waits for its flags
  const size_t count = grid.nodeCount();
  Capacities left{capacities.arcs.copyTo(Device::Cuda), capacities.terminals.copyTo(Device::Cuda)};
  Buffer<uint32_t> heights(Device::Cuda, count);
  auto setAside = Buffer<int32_t>::zeros(Device::Cuda, push == PaperPush::Atomic ? 0 : grid.arcCount());
  const Preflow preflow{grid.view<8>(), left.arcs.data(), left.terminals.data(), heights.data(), setAside.data()};
  Buffer<uint32_t> flags(Device::Cuda, 2);
  const auto launch = [&](const auto& kernel) { gpu::detail::launchItems(count, kernel); };
  while (true) {
    launch(SearchStep{preflow, true, flags.data()});
    bool foundActive = false;
    for (bool lowered = true; lowered;) {
      flags.fillBytes(0);
      for (int step = 0; step < kStepsPerLook; ++step) launch(SearchStep{preflow, false, flags.data()});
      const std::vector<uint32_t> seen = flags.download();
      lowered = seen[Lowered] != 0;
      foundActive |= seen[FoundActive] != 0;
    }
    if (!foundActive) break;
    for (int relabel = 0; relabel < relabels; ++relabel) {
      for (int i = 0; i < pushes; ++i) {
        launch(PushStep{preflow});
        if (push == PaperPush::PushAndPull) launch(PullStep{preflow});
      }
      launch(RelabelStep{preflow});
    }
  }
  Buffer<uint8_t> sinkSide(Device::Cuda, count);
  launch(SideStep{preflow, sinkSide.data()});
  return sinkSide;
}

}  // namespace resurface::bench

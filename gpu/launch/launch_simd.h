// The CPU driver of lane kernels. Include it only from files named *_cpu.cpp.
#pragma once

#include "gpu/launch/lanes_simd.h"
#include "gpu/launch/launch.h"

namespace resurface::gpu::detail {

template <InstructionSet Set, class Kernel>
__attribute__((flatten)) void runLanes(int firstX, int endX, int y, const Kernel& kernel) {
  const Kernel local = kernel;  // a copy cannot alias the kernel's stores
  for (int x = firstX; x < endX; x += SimdLanes::kCount) local.template run<SimdLanes>(x, y);
}

}  // namespace resurface::gpu::detail

#define RS_SIMD_KERNEL(Kernel) \
  template void resurface::gpu::detail::runLanes<resurface::gpu::SimdLanes::kSet>(int, int, int, const Kernel&)

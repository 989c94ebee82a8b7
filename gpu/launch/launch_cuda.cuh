// The CUDA drivers of the launches in launch.h.
#pragma once

#include "gpu/launch/lanes.h"
#include "gpu/launch/launch.h"
#include "gpu/launch/runtime.h"

namespace resurface::gpu::detail {

inline constexpr int kBlockThreads = 128;

template <class Kernel>
__global__ void itemKernel(size_t count, const __grid_constant__ Kernel kernel) {
  const size_t i = static_cast<size_t>(blockIdx.x) * kBlockThreads + threadIdx.x;
  if (i < count) kernel(static_cast<uint32_t>(i));
}

// Blocks are numbered along x alone, since a grid's y stops at 65535.
template <class Kernel, bool Lanes>
__global__ __launch_bounds__(kBlockThreads) void gridKernel(int width, int height, unsigned blocksAcross,
                                                            const __grid_constant__ Kernel kernel) {
  const int x = blockIdx.x % blocksAcross * blockDim.x + threadIdx.x;
  const int y = blockIdx.x / blocksAcross * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  if constexpr (Lanes) {
    kernel.template run<OneLane>(x, y);
  } else {
    kernel(x, y);
  }
}

template <class Kernel, bool Lanes>
void launchGrid(int width, int height, const Kernel& kernel) {
  if (width <= 0 || height <= 0) return;
  const dim3 block = height == 1 ? dim3(kBlockThreads) : dim3(32, kBlockThreads / 32);
  const unsigned across = (width + block.x - 1) / block.x;
  const unsigned down = (height + block.y - 1) / block.y;
  gridKernel<Kernel, Lanes><<<across * down, block, 0, cuda::stream()>>>(width, height, across, kernel);
  cuda::checkLaunch();
}

template <class Kernel>
void launchItems(size_t count, const Kernel& kernel) {
  if (count == 0) return;
  itemKernel<<<(count + kBlockThreads - 1) / kBlockThreads, kBlockThreads, 0, cuda::stream()>>>(count, kernel);
  cuda::checkLaunch();
}

template <class Kernel>
void launchPixels(int width, int height, const Kernel& kernel) {
  launchGrid<Kernel, false>(width, height, kernel);
}

template <class Kernel>
void launchLanes(int width, int height, const Kernel& kernel) {
  launchGrid<Kernel, true>(width, height, kernel);
}

}  // namespace resurface::gpu::detail

#define RS_CUDA_ITEM_KERNEL(Kernel) template void resurface::gpu::detail::launchItems(size_t, const Kernel&)
#define RS_CUDA_PIXEL_KERNEL(Kernel) template void resurface::gpu::detail::launchPixels(int, int, const Kernel&)
#define RS_CUDA_LANE_KERNEL(Kernel) template void resurface::gpu::detail::launchLanes(int, int, const Kernel&)

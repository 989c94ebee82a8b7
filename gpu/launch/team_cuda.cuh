// The CUDA driver of team kernels.
#pragma once

#include "gpu/launch/launch_cuda.cuh"
#include "gpu/launch/team.h"

namespace resurface::gpu::detail {

struct ThreadBlock {
  template <class Work>
  __device__ __forceinline__ void share(int count, const Work& work) const {
    for (int i = threadIdx.x; i < count; i += kBlockThreads) work(i);
    __syncthreads();
  }

  static __device__ __forceinline__ void raiseTo(int32_t* address, int32_t value) { atomicMax(address, value); }
};

template <class Kernel>
__global__ __launch_bounds__(kBlockThreads) void teamKernel(const __grid_constant__ Kernel kernel) {
  __shared__ typename Kernel::Scratch scratch;
  kernel(ThreadBlock{}, blockIdx.x, scratch);
}

template <class Kernel>
void launchTeams(size_t count, const Kernel& kernel) {
  if (count == 0) return;
  teamKernel<<<count, kBlockThreads, 0, cuda::stream()>>>(kernel);
  cuda::checkLaunch();
}

}  // namespace resurface::gpu::detail

#define RS_CUDA_TEAM_KERNEL(Kernel) template void resurface::gpu::detail::launchTeams(size_t, const Kernel&)

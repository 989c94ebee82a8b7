// The CUDA driver of team kernels.
#pragma once

#include "gpu/launch_cuda.cuh"
#include "gpu/team.h"

namespace resurface::gpu::detail {

struct ThreadBlock {
  template <class Work>
  __device__ __forceinline__ void share(int count, const Work& work) const {
    for (int i = threadIdx.x; i < count; i += kBlockThreads) work(i);
    __syncthreads();
  }
};

// Teams spend much of their time at barriers, so registers are limited to let a multiprocessor hold its full share.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900
inline constexpr int kTeamsAtOnce = 16;
#else
inline constexpr int kTeamsAtOnce = 8;
#endif

template <class Kernel>
__global__ __launch_bounds__(kBlockThreads, kTeamsAtOnce) void teamKernel(const __grid_constant__ Kernel kernel) {
  __shared__ typename Kernel::Scratch scratch;
  kernel(ThreadBlock{}, blockIdx.x, scratch);
}

template <class Kernel>
void launchTeams(size_t count, const Kernel& kernel) {
  if (count == 0) return;
  teamKernel<<<count, kBlockThreads>>>(kernel);
  cuda::checkLaunch();
}

}  // namespace resurface::gpu::detail

#define RS_CUDA_TEAM_KERNEL(Kernel) template void resurface::gpu::detail::launchTeams(size_t, const Kernel&)

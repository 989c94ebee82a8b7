// The CUDA driver of crew kernels.
#pragma once

#include <cooperative_groups.h>

#include <algorithm>

#include "gpu/launch/check.cuh"
#include "gpu/launch/crew.h"
#include "gpu/launch/runtime.h"

namespace resurface::gpu::detail {

template <class Kernel>
struct GridCrew {
  template <class Work>
  __device__ __forceinline__ void step(uint32_t count, const Work& work) const {
    extern __shared__ int4 shared[];
    for (uint32_t item = blockIdx.x; item < count; item += gridDim.x) {
      work(*this, item, *reinterpret_cast<typename Kernel::Scratch*>(shared));
    }
    cooperative_groups::this_grid().sync();
  }

  __device__ __forceinline__ bool isLeader() const { return blockIdx.x == 0 && threadIdx.x == 0; }

  template <class Work>
  __device__ __forceinline__ void share(int count, const Work& work) const {
    forOwn(count, work);
    __syncthreads();
  }

  template <class Work>
  __device__ __forceinline__ bool any(int count, const Work& work) const {
    bool found = false;
    forOwn(count, [&](int i) { found |= work(i); });
    return __syncthreads_or(found) != 0;
  }

  // Counts are constants, so the loop and most of its tests vanish.
  template <class Work>
  __device__ __forceinline__ void forOwn(int count, const Work& work) const {
    const int thread = threadIdx.x;
    __builtin_assume(thread >= 0 && thread < Kernel::kTeamSize);
#pragma unroll
    for (int first = 0; first < count; first += Kernel::kTeamSize) {
      if (first + thread < count) work(first + thread);
    }
  }
};

template <class Kernel>
__global__ __launch_bounds__(Kernel::kTeamSize,
                             Kernel::kTeamsPerProcessor) void crewKernel(const __grid_constant__ Kernel kernel) {
  kernel(GridCrew<Kernel>{});
}

template <class Kernel>
void launchCrew(uint32_t maxItems, const Kernel& kernel) {
  constexpr size_t kShared = sizeof(typename Kernel::Scratch);
  static const uint32_t kResidentTeams = [] {
    int teams = 0;
    int processors = 0;
    cuda::check(cudaFuncSetAttribute(crewKernel<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize, kShared));
    cuda::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&teams, crewKernel<Kernel>, Kernel::kTeamSize, kShared));
    cuda::check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
    return teams * processors;
  }();
  void* arguments[] = {const_cast<Kernel*>(&kernel)};
  cuda::check(cudaLaunchCooperativeKernel(crewKernel<Kernel>, std::clamp(maxItems, 1U, kResidentTeams),
                                          Kernel::kTeamSize, arguments, kShared, cuda::stream()));
}

}  // namespace resurface::gpu::detail

#define RS_CUDA_CREW_KERNEL(Kernel) template void resurface::gpu::detail::launchCrew(uint32_t, const Kernel&)

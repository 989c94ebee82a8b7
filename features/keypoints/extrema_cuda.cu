#include "features/keypoints/extrema_math.h"
#include "gpu/launch/launch_cuda.cuh"

RS_CUDA_LANE_KERNEL(resurface::kernels::FindExtrema);

namespace resurface::kernels {
namespace {

constexpr int kThreads = 1024;
constexpr int kWarp = 32;
constexpr int kDigitBits = 10;  // a bin per thread

// Radix selection in one block, so that the host need not wait for the count. It narrows down the digits of
// the last key to keep, until the keys that share them are all wanted.
__global__ __launch_bounds__(kThreads) void selectStrongest(Selection selection, uint64_t* chosen) {
  __shared__ uint32_t bins[kThreads], warpTotals[kThreads / kWarp], wanted, chosenCount, darkCount;
  __shared__ uint64_t limit;
  __shared__ bool settled;
  const uint32_t count = selection.counts->found;
  const unsigned thread = threadIdx.x;
  const auto forEachKey = [&](const auto& use) {
    constexpr uint32_t kAtOnce = 8;  // their loads overlap
    for (uint32_t first = thread; first < count; first += kAtOnce * kThreads) {
      uint64_t keys[kAtOnce];
      RS_UNROLL
      for (uint32_t i = 0; i < kAtOnce; ++i) keys[i] = selection.found[lesser(first + i * kThreads, count - 1)];
      RS_UNROLL
      for (uint32_t i = 0; i < kAtOnce; ++i) {
        if (first + i * kThreads < count) use(keys[i]);
      }
    }
  };
  if (thread == 0)
    wanted = selection.maximum, chosenCount = darkCount = 0, limit = ~0ULL, settled = count <= selection.maximum;
  __syncthreads();
  for (int high = 64; !settled; high -= kDigitBits) {
    const int low = greater(high - kDigitBits, 0);
    const uint64_t prefix = high == 64 ? 0 : limit >> high << high;
    const uint32_t stillWanted = wanted;
    bins[thread] = 0;
    __syncthreads();
    forEachKey([&](uint64_t key) {
      const uint64_t digit = (key ^ prefix) >> low;
      if (digit >> (high - low) == 0) atomicAdd(bins + digit, 1U);
    });
    __syncthreads();
    const uint32_t own = bins[thread];
    uint32_t upToOwn = own;
    for (unsigned step = 1; step < kWarp; step *= 2) {
      const uint32_t before = __shfl_up_sync(~0U, upToOwn, step);
      if (thread % kWarp >= step) upToOwn += before;
    }
    if (thread % kWarp == kWarp - 1) warpTotals[thread / kWarp] = upToOwn;
    __syncthreads();
    for (unsigned warp = 0; warp < thread / kWarp; ++warp) upToOwn += warpTotals[warp];
    if (upToOwn - own < stillWanted && stillWanted <= upToOwn) {
      limit = prefix | ((uint64_t{thread + 1} << low) - 1);
      wanted = stillWanted - (upToOwn - own);
      settled = stillWanted == upToOwn;
    }
    __syncthreads();
  }
  forEachKey([&](uint64_t key) {
    if (key <= limit) chosen[atomicAdd(&chosenCount, 1U)] = key;
  });
  __syncthreads();
  for (uint32_t i = thread; i < chosenCount; i += kThreads) {
    chosen[i] = keyBySignAndIndex(selection.responses, chosen[i]);
    if (isDark(chosen[i])) atomicAdd(&darkCount, 1U);
  }

  __syncthreads();
  if (thread == 0) *selection.counts = {count, chosenCount, darkCount};
}

// Rank sort: each warp counts the keys below its own.
__global__ void sortByRank(Selection selection, const uint64_t* chosen) {
  const uint32_t own = (blockIdx.x * blockDim.x + threadIdx.x) / kWarp;
  const uint32_t count = selection.counts->all;
  if (own >= count) return;
  uint32_t rank = 0;
  for (uint32_t other = threadIdx.x % kWarp; other < count; other += kWarp) rank += chosen[other] < chosen[own] ? 1 : 0;
  for (int step = kWarp / 2; step > 0; step /= 2) rank += __shfl_down_sync(~0U, rank, step);
  if (threadIdx.x % kWarp == 0) selection.keys[rank] = chosen[own];
}

}  // namespace

void selectOnCuda(const Selection& selection) {
  Buffer<uint64_t> chosen(Device::Cuda, selection.maximum);
  selectStrongest<<<1, kThreads, 0, gpu::cuda::stream()>>>(selection, chosen.data());
  sortByRank<<<selection.maximum / 8 + 1, 8 * kWarp, 0, gpu::cuda::stream()>>>(selection, chosen.data());
  gpu::cuda::checkLaunch();
}

}  // namespace resurface::kernels

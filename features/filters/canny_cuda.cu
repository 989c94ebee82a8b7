#include "features/filters/canny_math.h"
#include "gpu/launch/launch_cuda.cuh"
#include "gpu/primitives/union_find.h"

namespace resurface::kernels {
namespace {

constexpr int kTileWidth = 64;
constexpr int kTileHeight = 32;
constexpr int kThreads = 256;
constexpr int kPerThread = 16;

// A tile with `Apron` more pixels all round, in shared memory.
template <class T, int Apron>
struct Tile {
  static constexpr int kWidth = kTileWidth + 2 * Apron;
  T values[(kTileHeight + 2 * Apron) * kWidth];

  template <class ValueAt>
  __device__ __forceinline__ void fill(const ValueAt& valueAt) {
    for (int i = threadIdx.x; i < (kTileHeight + 2 * Apron) * kWidth; i += kThreads)
      values[i] = valueAt(i % kWidth - Apron, i / kWidth - Apron);
    __syncthreads();
  }

  __device__ __forceinline__ auto around(int x, int y) const {
    return [centre = values + (y + Apron) * kWidth + x + Apron](int dx, int dy) { return centre[dy * kWidth + dx]; };
  }
};

// Weak pixels are items of a union-find, in which item 0 stands for all strong ones.
__device__ uint32_t itemOf(const ImageView<uint8_t>& edges, int x, int y) { return 1U + y * edges.width + x; }

__global__ __launch_bounds__(kThreads) void classifyTiles(CannyJob job, int tilesAcross, gpu::UnionFind sets) {
  __shared__ Tile<uint8_t, 4> grey;
  __shared__ Tile<uint8_t, 2> smooth;
  __shared__ Tile<int32_t, 1> gradients;
  const int left = blockIdx.x % tilesAcross * kTileWidth;
  const int top = blockIdx.x / tilesAcross * kTileHeight;
  const auto keptX = [&](int x) { return clampTo(x, -left, job.grey.width - 1 - left); };
  const auto keptY = [&](int y) { return clampTo(y, -top, job.grey.height - 1 - top); };
  grey.fill([&](int x, int y) { return job.grey.clamped(left + x, top + y); });
  smooth.fill([&](int x, int y) {
    const auto at = grey.around(keptX(x), keptY(y));
    return job.smooth ? smoothByTable(at) : at(0, 0);
  });
  gradients.fill([&](int x, int y) { return x == keptX(x) && y == keptY(y) ? sobelGradient(smooth.around(x, y)) : 0; });
  for (int i = threadIdx.x; i < kTileWidth * kTileHeight; i += kThreads) {
    const int x = i % kTileWidth;
    const int y = i / kTileWidth;
    if (x != keptX(x) || y != keptY(y)) continue;
    const uint8_t kind = job.edges(left + x, top + y) = job.classify(gradients.around(x, y));
    const uint32_t item = itemOf(job.edges, left + x, top + y);
    if (kind == kWeakEdge) sets.parents[item] = item;
  }
  if (blockIdx.x == 0 && threadIdx.x == 0) sets.parents[0] = 0;
}

// Runs step(x, y) on the weak pixels. They are few, so a block first lists those of its run, and no thread idles.
template <class Step>
__global__ __launch_bounds__(kThreads) void forEachWeakPixel(ImageView<uint8_t> edges, Step step) {
  __shared__ uint32_t weak[kThreads * kPerThread];
  __shared__ uint32_t count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  const uint32_t size = static_cast<uint32_t>(edges.width) * edges.height;
  uint8_t kinds[kPerThread];
  const auto pixelAt = [&](int i) { return (blockIdx.x * kPerThread + i) * kThreads + threadIdx.x; };
  RS_UNROLL
  for (int i = 0; i < kPerThread; ++i) kinds[i] = pixelAt(i) < size ? edges.pixels[pixelAt(i)] : 0;
  RS_UNROLL
  for (int i = 0; i < kPerThread; ++i) {
    if (kinds[i] == kWeakEdge) weak[atomicAdd(&count, 1U)] = pixelAt(i);
  }
  __syncthreads();
  for (uint32_t i = threadIdx.x; i < count; i += kThreads) step(weak[i] % edges.width, weak[i] / edges.width);
}

struct JoinNeighbours {
  ImageView<uint8_t> edges;
  gpu::UnionFind sets;

  __device__ void operator()(int x, int y) const {
    uint8_t kinds[9];
    RS_UNROLL
    for (int k = 0; k < 9; ++k) {
      const int otherX = x + k % 3 - 1;
      const int otherY = y + k / 3 - 1;
      kinds[k] =
          otherX >= 0 && otherY >= 0 && otherX < edges.width && otherY < edges.height ? edges(otherX, otherY) : 0;
    }
    bool touchesEdge = false;
    RS_UNROLL
    for (int k = 0; k < 9; ++k) {
      touchesEdge |= kinds[k] == kEdge;
      if (k < 4 && kinds[k] == kWeakEdge) sets.join(itemOf(edges, x, y), itemOf(edges, x + k % 3 - 1, y + k / 3 - 1));
    }
    if (touchesEdge) sets.join(itemOf(edges, x, y), 0);
  }
};

struct KeepJoined {
  ImageView<uint8_t> edges;
  gpu::UnionFind sets;

  __device__ void operator()(int x, int y) const { edges(x, y) = sets.rootOf(itemOf(edges, x, y)) == 0 ? kEdge : 0; }
};

}  // namespace

// Union-find follows an edge of any length in a fixed number of launches.
void cannyOnCuda(const CannyJob& job) {
  const size_t size = static_cast<size_t>(job.grey.width) * job.grey.height;
  Buffer<uint32_t> parents(Device::Cuda, size + 1);
  const gpu::UnionFind sets{parents.data()};
  const int across = (job.grey.width + kTileWidth - 1) / kTileWidth;
  classifyTiles<<<across*((job.grey.height + kTileHeight - 1) / kTileHeight), kThreads, 0, gpu::cuda::stream()>>>(
      job, across, sets);
  const size_t runs = size / (kPerThread * kThreads) + 1;
  forEachWeakPixel<<<runs, kThreads, 0, gpu::cuda::stream()>>>(job.edges, JoinNeighbours{job.edges, sets});
  forEachWeakPixel<<<runs, kThreads, 0, gpu::cuda::stream()>>>(job.edges, KeepJoined{job.edges, sets});
  gpu::cuda::checkLaunch();
}

}  // namespace resurface::kernels

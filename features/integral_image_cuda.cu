#include <cub/warp/warp_scan.cuh>

#include "features/integral_image.h"
#include "gpu/launch_cuda.cuh"

namespace resurface::kernels {
namespace {

constexpr int kWarp = 32;

// One warp per row.
__global__ void sumRows(ImageView<const uint8_t> grey, ImageView<uint32_t> sums) {
  using Scan = cub::WarpScan<uint32_t>;
  __shared__ Scan::TempStorage storage;
  const int y = blockIdx.x;
  uint32_t carried = 0;
  for (int first = 0; first < sums.width; first += kWarp) {
    const int x = first + threadIdx.x;
    uint32_t before = 0;
    uint32_t total = 0;
    Scan(storage).ExclusiveSum(x < grey.width ? grey(x, y) : 0, before, total);
    if (x < sums.width) sums(x, y + 1) = carried + before;
    carried += total;
  }
}

struct SumColumn {
  ImageView<uint32_t> sums;

  __device__ void operator()(uint32_t x) const {
    uint32_t sum = sums(x, 0) = 0;
    for (int y = 1; y < sums.height; ++y) sums(x, y) = sum += sums(x, y);
  }
};

}  // namespace

void integrateOnCuda(ImageView<const uint8_t> grey, ImageView<uint32_t> sums) {
  if (grey.height > 0) sumRows<<<grey.height, kWarp>>>(grey, sums);
  gpu::detail::launchItems(sums.width, SumColumn{sums});
}

}  // namespace resurface::kernels

#include "features/filters/integral_image.h"
#include "gpu/launch/runtime.h"

namespace resurface::kernels {
namespace {

constexpr int kWarp = 32;
constexpr int kPiecesAtOnce = 8;  // their loads overlap

// Each warp takes the prefix sums of one row.
__global__ void sumRows(ImageView<const uint8_t> grey, ImageView<uint32_t> sums) {
  const int y = blockIdx.x;
  const int lane = threadIdx.x;
  if (lane == 0) sums(0, y + 1) = 0;
  uint32_t carried = 0;
  for (int first = lane; first - lane < grey.width; first += kPiecesAtOnce * kWarp) {
    uint32_t values[kPiecesAtOnce];
    RS_UNROLL
    for (int i = 0; i < kPiecesAtOnce; ++i) values[i] = first + i * kWarp < grey.width ? grey(first + i * kWarp, y) : 0;
    RS_UNROLL
    for (int i = 0; i < kPiecesAtOnce; ++i) {
      RS_UNROLL
      for (int step = 1; step < kWarp; step *= 2) {
        const uint32_t before = __shfl_up_sync(~0U, values[i], step);
        if (lane >= step) values[i] += before;
      }
      if (first + i * kWarp < grey.width) sums(first + i * kWarp + 1, y + 1) = carried + values[i];
      carried += __shfl_sync(~0U, values[i], kWarp - 1);
    }
  }
}

constexpr int kColumns = 8;
constexpr int kSegments = 128;

// A thread totals a segment of a column, learns what lies above it from the others, and goes over it again.
__global__ void sumColumns(ImageView<uint32_t> sums) {
  __shared__ uint32_t totals[kSegments][kColumns];
  const int x = blockIdx.x * kColumns + threadIdx.x;
  const int length = (sums.height + kSegments - 2) / kSegments;
  const int top = 1 + threadIdx.y * length;
  const int bottom = x < sums.width ? lesser(top + length, sums.height) : 0;
  uint32_t sum = 0;
  for (int y = top; y < bottom; ++y) sum += sums(x, y);
  totals[threadIdx.y][threadIdx.x] = sum;
  __syncthreads();
  sum = 0;
  for (unsigned above = 0; above < threadIdx.y; ++above) sum += totals[above][threadIdx.x];
  for (int y = top; y < bottom; ++y) sums(x, y) = sum += sums(x, y);
  if (threadIdx.y == 0 && x < sums.width) sums(x, 0) = 0;
}

}  // namespace

void integrateOnCuda(ImageView<const uint8_t> grey, ImageView<uint32_t> sums) {
  if (grey.height > 0) sumRows<<<grey.height, kWarp, 0, gpu::cuda::stream()>>>(grey, sums);
  sumColumns<<<(sums.width + kColumns - 1) / kColumns, dim3(kColumns, kSegments), 0, gpu::cuda::stream()>>>(sums);
  gpu::cuda::checkLaunch();
}

}  // namespace resurface::kernels

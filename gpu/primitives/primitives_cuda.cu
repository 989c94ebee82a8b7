#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "gpu/launch/check.cuh"
#include "gpu/launch/launch_cuda.cuh"
#include "gpu/memory/buffer.h"
#include "gpu/primitives/bit_packing_math.h"
#include "gpu/primitives/primitives_math.h"

RS_CUDA_ITEM_KERNEL(resurface::gpu::WriteIndex);
RS_CUDA_ITEM_KERNEL(resurface::gpu::GatherWords);
RS_CUDA_ITEM_KERNEL(resurface::gpu::ListFlagged);
RS_CUDA_ITEM_KERNEL(resurface::gpu::FlagFirstOfRun);

namespace resurface::gpu::cuda {
namespace {

// CUB is called twice: to learn how much scratch memory it wants, then to work.
template <class Call>
void withScratch(const Call& call) {
  size_t bytes = 0;
  check(call(nullptr, bytes));
  Buffer<uint8_t> scratch(Device::Cuda, bytes);
  check(call(scratch.data(), bytes));
}

}  // namespace

void sort(uint64_t* keys, uint32_t* values, size_t count) {
  Buffer<uint64_t> sortedKeys(Device::Cuda, count);
  Buffer<uint32_t> sortedValues(Device::Cuda, values == nullptr ? 0 : count);
  const auto items = static_cast<uint32_t>(count);
  withScratch([&](void* scratch, size_t& bytes) {
    using cub::DeviceRadixSort;
    if (values == nullptr) {
      return DeviceRadixSort::SortKeys(scratch, bytes, keys, sortedKeys.data(), items, 0, 64, stream());
    }
    return DeviceRadixSort::SortPairs(scratch, bytes, keys, sortedKeys.data(), values, sortedValues.data(), items, 0,
                                      64, stream());
  });
  copy(keys, sortedKeys.data(), sortedKeys.bytes());
  if (values != nullptr) copy(values, sortedValues.data(), sortedValues.bytes());
}

void exclusiveSum(uint32_t* values, size_t count) {
  withScratch([&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, values, static_cast<uint32_t>(count), stream());
  });
}

}  // namespace resurface::gpu::cuda
RS_CUDA_ITEM_KERNEL(resurface::kernels::PlanRuns);
RS_CUDA_ITEM_KERNEL(resurface::kernels::MeasureRuns);
RS_CUDA_ITEM_KERNEL(resurface::kernels::PackRuns);
RS_CUDA_ITEM_KERNEL(resurface::kernels::UnpackRuns);

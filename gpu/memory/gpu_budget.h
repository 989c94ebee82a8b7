// GPU memory, as the current context may use it.
#pragma once

#include <cstddef>

namespace resurface::gpu {

// What buffers may still take on a GPU that has been started.
size_t availableGpuBytes();
// The GPUs that this process can see. It uses only the first.
size_t gpuCount();
// The most that buffers have held.
size_t peakGpuBytes();
// Beyond this, allocating throws as on a full GPU.
void limitGpuBytes(size_t maximum);

namespace cuda {
size_t freeBytes();
size_t deviceCount();
}  // namespace cuda

}  // namespace resurface::gpu

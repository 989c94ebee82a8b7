#pragma once

#include <cstddef>

namespace resurface::gpu {

// What buffers may still take on a GPU that has been started, and the most that they have held.
size_t availableGpuBytes();

// That this process may use. Only the first is.
size_t gpuCount();
size_t peakGpuBytes();
// Beyond this, allocating throws as on a full GPU.
void limitGpuBytes(size_t most);

namespace cuda {
size_t freeBytes();
size_t deviceCount();
}  // namespace cuda

}  // namespace resurface::gpu

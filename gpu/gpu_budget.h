#pragma once

#include <cstddef>

namespace resurface::gpu {

// What buffers may still take on a GPU that has been started, and the most that they have held.
size_t availableGpuBytes();
size_t peakGpuBytes();
// Beyond this, allocating throws as on a full GPU.
void limitGpuBytes(size_t most);

namespace cuda {
size_t freeBytes();
}

}  // namespace resurface::gpu

// Untyped memory on either device. Use Buffer.
#pragma once

#include <cstddef>

#include "gpu/launch/device.h"

namespace resurface::gpu {

void* allocate(Device device, size_t bytes);
void release(Device device, void* memory, size_t bytes) noexcept;
void fillBytes(Device device, void* memory, int byte, size_t bytes);

// Copies within `device`, or between it and the host, and returns when done.
void copyBytes(Device device, void* to, const void* from, size_t bytes);

}  // namespace resurface::gpu

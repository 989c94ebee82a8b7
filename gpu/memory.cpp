#include "gpu/memory.h"

#include <sys/mman.h>

#include <cstring>
#include <new>

#include "gpu/portable.h"
#include "gpu/runtime.h"

namespace resurface::gpu {
namespace {

// From this size on, memory is mapped directly: it gets huge pages, and returns to the system when freed.
constexpr size_t kMappedBytes = size_t{4} << 20;

}  // namespace

void* allocate(Device device, size_t bytes) {
  if (bytes == 0) return nullptr;
  if constexpr (kHasCuda) {
    if (device == Device::Cuda) return cuda::allocate(bytes);
  }
  if (bytes < kMappedBytes) return ::operator new(bytes);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void release(Device device, void* memory, size_t bytes) noexcept {
  if (memory == nullptr) return;
  if constexpr (kHasCuda) {
    if (device == Device::Cuda) return cuda::release(memory);
  }
  if (bytes < kMappedBytes) return ::operator delete(memory);
  munmap(memory, bytes);
}

void fillBytes(Device device, void* memory, int byte, size_t bytes) {
  if (bytes == 0) return;
  if constexpr (kHasCuda) {
    if (device == Device::Cuda) return cuda::fill(memory, byte, bytes);
  }
  std::memset(memory, byte, bytes);
}

void copyBytes(Device device, void* to, const void* from, size_t bytes) {
  if (bytes == 0) return;
  if constexpr (kHasCuda) {
    if (device == Device::Cuda) return cuda::copy(to, from, bytes);
  }
  std::memcpy(to, from, bytes);
}

}  // namespace resurface::gpu

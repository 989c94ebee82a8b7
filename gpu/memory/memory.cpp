#include "gpu/memory/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <new>
#include <utility>

#include "gpu/base/portable.h"
#include "gpu/context_state.h"
#include "gpu/launch/runtime.h"
#include "gpu/memory/gpu_budget.h"

namespace resurface::gpu {
namespace {

// From this size on, memory is mapped directly: it gets huge pages, and returns to the system when freed.
constexpr size_t kMappedBytes = size_t{4} << 20;

// The last few mappings freed. Work on a series of like images asks for the same sizes again,
// and the system would clear every page of a fresh one.
class SpareMappings {
 public:
  void* take(size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(spares_, bytes, &Spare::bytes);
    return found == spares_.end() ? nullptr : std::exchange(*found, {}).memory;
  }

  void keep(void* memory, size_t bytes) {
    Spare dropped{memory, bytes};
    if (bytes <= kLargest) {
      const std::scoped_lock lock(mutex_);
      std::swap(dropped, spares_[next_++ % spares_.size()]);
    }
    if (dropped.memory != nullptr) munmap(dropped.memory, dropped.bytes);
  }

 private:
  static constexpr size_t kLargest = size_t{40} << 20;
  struct Spare {
    void* memory = nullptr;
    size_t bytes = 0;
  };

  std::mutex mutex_;
  std::array<Spare, 6> spares_{};
  size_t next_ = 0;
};

constinit SpareMappings spareMappings;

GpuLedger& currentLedger() { return Context::current().state().gpuLedger; }

}  // namespace

size_t availableGpuBytes() {
  if constexpr (kHasCuda) return std::min<size_t>(cuda::freeBytes(), currentLedger().limit);
  return 0;
}

size_t gpuCount() {
  if constexpr (kHasCuda) return cuda::deviceCount();
  return 0;
}

size_t peakGpuBytes() { return currentLedger().peak; }

void limitGpuBytes(size_t maximum) { currentLedger().limit = maximum; }

void* allocate(Device device, size_t bytes) {
  if (bytes == 0) return nullptr;
  if constexpr (kHasCuda) {
    if (device == Device::Cuda) return allocateOnLedger(bytes, cuda::allocate);
  }
  if (bytes < kMappedBytes) return ::operator new(bytes);
  if (void* spare = spareMappings.take(bytes)) return spare;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void release(Device device, void* memory, size_t bytes) noexcept {
  if (memory == nullptr) return;
  if constexpr (kHasCuda) {
    if (device == Device::Cuda) {
      releaseFromLedger(memory, bytes);
      return cuda::release(memory);
    }
  }
  if (bytes < kMappedBytes) return ::operator delete(memory);
  spareMappings.keep(memory, bytes);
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

// The GPU memory that one context's buffers hold.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

namespace resurface::gpu {

class GpuLedger {
 public:
  // Throws as a full GPU would if that passes the limit.
  void take(size_t bytes);
  void give(size_t bytes);

  std::atomic<size_t> limit = SIZE_MAX;
  std::atomic<size_t> peak = 0;

 private:
  std::mutex mutex_;
  size_t held_ = 0;
};

// Charges the current context for what allocate(bytes) returns.
void* allocateOnLedger(size_t bytes, void* (*allocate)(size_t));
// Credits the context that was charged, whichever thread calls. Call it before the memory is freed.
void releaseFromLedger(void* memory, size_t bytes) noexcept;

}  // namespace resurface::gpu

// The inside of a Context, for this folder.
#pragma once

#include <array>
#include <atomic>

#include "gpu/cache/lru_cache.h"
#include "gpu/context.h"
#include "gpu/memory/gpu_ledger.h"

namespace resurface {

struct ContextState {
  ContextOptions options;
  std::atomic<bool> isCancelled = false;
  // By device.
  std::array<LruCache, 2> caches{};
  std::array<std::atomic<size_t>, 2> stepBytes{SIZE_MAX, SIZE_MAX};
  gpu::GpuLedger gpuLedger{};
};

// Makes a context current on a worker thread of a parallel loop. It is cheaper than a Scope, and leaves the thread
// count.
class WorkerScope {
 public:
  explicit WorkerScope(const Context& context);
  WorkerScope(const WorkerScope&) = delete;
  WorkerScope& operator=(const WorkerScope&) = delete;
  ~WorkerScope();

 private:
  const Context* outer_;
};

}  // namespace resurface

#include "gpu/memory/gpu_ledger.h"

#include <algorithm>
#include <unordered_map>

#include "gpu/base/error.h"
#include "gpu/context_state.h"

namespace resurface::gpu {
namespace {

struct Owners {
  std::mutex mutex;
  std::unordered_map<void*, Context> byAddress;
};

// Never freed, since static buffers may end later.
Owners& owners() {
  static Owners& all = *new Owners;
  return all;
}

}  // namespace

void GpuLedger::take(size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (held_ + bytes > limit) {
    throw Error(Error::Kind::OutOfResource,
                "the GPU's memory limit is reached. Raise --max-gpu-memory, lower --quality, or use --device cpu.");
  }
  peak = std::max<size_t>(peak, held_ += bytes);
}

void GpuLedger::give(size_t bytes) {
  const std::scoped_lock lock(mutex_);
  held_ -= bytes;
}

void* allocateOnLedger(size_t bytes, void* (*allocate)(size_t)) {
  const Context& context = Context::current();
  context.state().gpuLedger.take(bytes);
  try {
    void* memory = allocate(bytes);
    const std::scoped_lock lock(owners().mutex);
    owners().byAddress.insert_or_assign(memory, context);
    return memory;
  } catch (...) {
    context.state().gpuLedger.give(bytes);
    throw;
  }
}

void releaseFromLedger(void* memory, size_t bytes) noexcept {
  std::unique_lock lock(owners().mutex);
  const auto owner = owners().byAddress.extract(memory);
  lock.unlock();
  if (owner) owner.mapped().state().gpuLedger.give(bytes);
}

}  // namespace resurface::gpu

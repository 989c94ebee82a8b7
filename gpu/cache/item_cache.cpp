#include "gpu/cache/item_cache.h"

#include <atomic>

#include "gpu/context_state.h"
#include "gpu/launch/tasks.h"

namespace resurface {
namespace {

LruCache& cacheOf(const Context& context, Device device) {
  return context.state().caches.at(static_cast<size_t>(device));
}

}  // namespace

AnyItemCache::AnyItemCache(std::string name, Device device, size_t size, std::function<Held<void>(size_t)> make,
                           size_t (*weigh)(const void*))
    : name_(std::move(name)), device_(device), slots_(size), make_(std::move(make)), weigh_(weigh) {}

Held<void> AnyItemCache::hold(size_t item) const {
  LruCache& cache = cacheOf(context_, device_);
  Slot& slot = slots_.at(item);
  std::unique_lock lock(slot.mutex);
  if (slot.value) {
    cache.touch(slot);
  } else {
    Held<void> found = store_ ? store_->read(item) : nullptr;
    slot.isDirty = store_ && !found;
    if (!found) found = make_(item);
    context_.throwIfCancelled();                      // `make` may have caught that, and given up half way
    if (device_ == Device::Cuda) gpu::synchronize();  // other threads have other streams
    slot.bytes = weigh_(found.get());
    slot.value = std::move(found);
    cache.add(*this, item);
    if (store_ && store_->isPrompt()) writeIfDirty(item);
  }
  Held<void> value = slot.value;
  lock.unlock();
  cache.trim();
  if (device_ == Device::Cpu) return value;
  // Another thread may free it, so the holder's kernels must be done with it first.
  return {value.get(), [value](const void* /*pointer*/) mutable {
            try {
              gpu::synchronize();
            } catch (const std::exception&) {
              // A failed GPU fails the next call too.
            }
            value.reset();
          }};
}

void AnyItemCache::writeIfDirty(size_t item) const {
  Slot& slot = slots_[item];
  if (!slot.value || !slot.isDirty) return;
  store_->write(item, slot.value.get());
  slot.isDirty = false;
}

bool AnyItemCache::prepare(size_t item) const {
  if (isKept(item)) return true;
  static_cast<void>(hold(item));
  return false;
}

void AnyItemCache::flush() const {
  // One thread does not keep up with a GPU, or with a fast disk. The rest are left to the stage that runs meanwhile.
  gpu::forEachInTeams(size(), device_ == Device::Cpu ? 1 : gpu::threadCount() / 4, [&](size_t item) {
    const std::scoped_lock lock(slots_[item].mutex);
    writeIfDirty(item);
  });
}

bool AnyItemCache::verify() const {
  std::atomic<bool> isSound = true;
  gpu::forEachTask(size(), [&](size_t item) {
    if (store_->read(item)) return;
    store_->remove(item);
    isSound = false;
  });
  return isSound;
}

void AnyItemCache::forget(size_t item) const {
  Slot& slot = slots_[item];
  const std::scoped_lock lock(slot.mutex);
  if (slot.value) cacheOf(context_, device_).drop(slot);
}

void AnyItemCache::forget() const {
  for (size_t item = 0; item < size(); ++item) forget(item);
}

void AnyItemCache::discard() const {
  forget();
  if (store_) gpu::forEachTask(size(), [&](size_t item) { store_->remove(item); });
}

void limitCacheBytes(Device device, size_t maximum) { cacheOf(Context::current(), device).limit = maximum; }

}  // namespace resurface

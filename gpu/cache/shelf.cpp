#include "gpu/cache/shelf.h"

#include <array>
#include <atomic>

#include "gpu/launch/tasks.h"

namespace resurface {

// The values on one device, the least recently used first. A slot's mutex is taken before the cache's.
class ShelfCache {
 public:
  static ShelfCache& on(Device device) {
    static std::array<ShelfCache, 2> caches;
    return caches.at(static_cast<size_t>(device));
  }

  void add(const AnyShelf& shelf, size_t item) {
    const std::scoped_lock lock(mutex_);
    shelf.slots_[item].place = order_.emplace(order_.end(), &shelf, item);
    bytes_ += shelf.slots_[item].bytes;
  }

  void touch(const AnyShelf::Slot& slot) {
    const std::scoped_lock lock(mutex_);
    order_.splice(order_.end(), order_, slot.place);
  }

  void drop(AnyShelf::Slot& slot) {
    const Held<void> value = std::move(slot.value);
    const std::scoped_lock lock(mutex_);
    order_.erase(slot.place);
    bytes_ -= slot.bytes;
  }

  void trim() {
    while (const std::optional<Victim> victim = nextVictim()) {
      const auto restore = [&] {
        const std::scoped_lock lock(mutex_);
        leaving_ -= victim->shelf->slots_[victim->item].bytes;
      };
      try {
        victim->shelf->writeIfUnwritten(victim->item);
      } catch (...) {
        restore();
        throw;
      }
      drop(victim->shelf->slots_[victim->item]);
      restore();
    }
  }

  std::atomic<size_t> limit = SIZE_MAX;

 private:
  struct Victim {
    const AnyShelf* shelf;
    size_t item;
    std::unique_lock<std::mutex> lock;
  };

  std::optional<Victim> nextVictim() {
    const std::scoped_lock lock(mutex_);
    if (bytes_ <= leaving_ || bytes_ - leaving_ <= limit) return std::nullopt;
    for (const auto& [shelf, item] : order_) {
      AnyShelf::Slot& slot = shelf->slots_[item];
      std::unique_lock taken(slot.mutex, std::try_to_lock);
      if (!taken || slot.value.use_count() > 1) continue;
      leaving_ += slot.bytes;
      return Victim{shelf, item, std::move(taken)};
    }
    return std::nullopt;
  }

  std::mutex mutex_;
  std::list<std::pair<const AnyShelf*, size_t>> order_;
  size_t bytes_ = 0;
  size_t leaving_ = 0;  // of those, what other threads are writing out
};

AnyShelf::AnyShelf(std::string name, Device device, size_t size, std::function<Held<void>(size_t)> make,
                   size_t (*weigh)(const void*))
    : name_(std::move(name)), device_(device), slots_(size), make_(std::move(make)), weigh_(weigh) {}

Held<void> AnyShelf::hold(size_t item) const {
  ShelfCache& cache = ShelfCache::on(device_);
  Slot& slot = slots_.at(item);
  std::unique_lock lock(slot.mutex);
  if (slot.value) {
    cache.touch(slot);
  } else {
    Held<void> found = keeper_ ? keeper_->read(item) : nullptr;
    slot.isUnwritten = keeper_ && !found;
    if (!found) found = make_(item);
    if (device_ == Device::Cuda) gpu::synchronize();  // other threads have other streams
    slot.bytes = weigh_(found.get());
    slot.value = std::move(found);
    cache.add(*this, item);
    if (keeper_ && keeper_->isPrompt()) writeIfUnwritten(item);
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

void AnyShelf::writeIfUnwritten(size_t item) const {
  Slot& slot = slots_[item];
  if (!slot.value || !slot.isUnwritten) return;
  keeper_->write(item, slot.value.get());
  slot.isUnwritten = false;
}

bool AnyShelf::prepare(size_t item) const {
  if (isKept(item)) return true;
  static_cast<void>(hold(item));
  return false;
}

void AnyShelf::flush() const {
  for (size_t item = 0; item < size(); ++item) {
    const std::scoped_lock lock(slots_[item].mutex);
    writeIfUnwritten(item);
  }
}

bool AnyShelf::verify() const {
  std::atomic<bool> isSound = true;
  gpu::forEachTask(size(), [&](size_t item) {
    if (keeper_->read(item)) return;
    keeper_->remove(item);
    isSound = false;
  });
  return isSound;
}

void AnyShelf::forget(size_t item) const {
  Slot& slot = slots_[item];
  const std::scoped_lock lock(slot.mutex);
  if (slot.value) ShelfCache::on(device_).drop(slot);
}

void AnyShelf::forget() const {
  for (size_t item = 0; item < size(); ++item) forget(item);
}

void AnyShelf::discard() const {
  forget();
  if (keeper_) gpu::forEachTask(size(), [&](size_t item) { keeper_->remove(item); });
}

void limitShelfBytes(Device device, size_t most) { ShelfCache::on(device).limit = most; }

}  // namespace resurface

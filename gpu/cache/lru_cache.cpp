#include "gpu/cache/lru_cache.h"

namespace resurface {

void LruCache::add(const AnyShelf& shelf, size_t item) {
  const std::scoped_lock lock(mutex_);
  shelf.slots_[item].inOrder = order_.emplace(order_.end(), &shelf, item);
  bytes_ += shelf.slots_[item].bytes;
}

void LruCache::touch(const AnyShelf::Slot& slot) {
  const std::scoped_lock lock(mutex_);
  order_.splice(order_.end(), order_, slot.inOrder);
}

void LruCache::drop(AnyShelf::Slot& slot) {
  const Held<void> value = std::move(slot.value);  // freed after the lock is let go
  const std::scoped_lock lock(mutex_);
  order_.erase(slot.inOrder);
  bytes_ -= slot.bytes;
}

void LruCache::trim() {
  while (const std::optional<Victim> victim = nextVictim()) {
    const auto endEviction = [&] {
      const std::scoped_lock lock(mutex_);
      evicting_ -= victim->shelf->slots_[victim->item].bytes;
    };
    try {
      victim->shelf->writeIfDirty(victim->item);
    } catch (...) {
      endEviction();
      throw;
    }
    drop(victim->shelf->slots_[victim->item]);
    endEviction();
  }
}

std::optional<LruCache::Victim> LruCache::nextVictim() {
  const std::scoped_lock lock(mutex_);
  if (bytes_ <= evicting_ || bytes_ - evicting_ <= limit) return std::nullopt;
  for (const auto& [shelf, item] : order_) {
    AnyShelf::Slot& slot = shelf->slots_[item];
    std::unique_lock taken(slot.mutex, std::try_to_lock);
    if (!taken || slot.value.use_count() > 1) continue;
    evicting_ += slot.bytes;
    return Victim{shelf, item, std::move(taken)};
  }
  return std::nullopt;
}

}  // namespace resurface

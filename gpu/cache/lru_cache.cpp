#include "gpu/cache/lru_cache.h"

namespace resurface {

void LruCache::add(const AnyItemCache& cache, size_t item) {
  const std::scoped_lock lock(mutex_);
  cache.slots_[item].inOrder = order_.emplace(order_.end(), &cache, item);
  bytes_ += cache.slots_[item].bytes;
}

void LruCache::touch(const AnyItemCache::Slot& slot) {
  const std::scoped_lock lock(mutex_);
  order_.splice(order_.end(), order_, slot.inOrder);
}

void LruCache::drop(AnyItemCache::Slot& slot) {
  const Held<void> value = std::move(slot.value);  // freed after the lock is let go
  const std::scoped_lock lock(mutex_);
  order_.erase(slot.inOrder);
  bytes_ -= slot.bytes;
}

void LruCache::trim() {
  while (const std::optional<Victim> victim = nextVictim()) {
    const auto endEviction = [&] {
      const std::scoped_lock lock(mutex_);
      evicting_ -= victim->cache->slots_[victim->item].bytes;
    };
    try {
      victim->cache->writeIfDirty(victim->item);
    } catch (...) {
      endEviction();
      throw;
    }
    drop(victim->cache->slots_[victim->item]);
    endEviction();
  }
}

std::optional<LruCache::Victim> LruCache::nextVictim() {
  const std::scoped_lock lock(mutex_);
  if (bytes_ <= evicting_ || bytes_ - evicting_ <= limit) return std::nullopt;
  for (const auto& [cache, item] : order_) {
    AnyItemCache::Slot& slot = cache->slots_[item];
    std::unique_lock taken(slot.mutex, std::try_to_lock);
    if (!taken || slot.value.use_count() > 1) continue;
    evicting_ += slot.bytes;
    return Victim{cache, item, std::move(taken)};
  }
  return std::nullopt;
}

}  // namespace resurface

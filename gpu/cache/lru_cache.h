// The LRU cache of the values that one context's ItemCaches hold on one device.
#pragma once

#include <atomic>
#include <optional>

#include "gpu/cache/item_cache.h"

namespace resurface {

// A slot's mutex is taken before the cache's.
class LruCache {
 public:
  void add(const AnyItemCache& cache, size_t item);
  // Marks it as the most recently used.
  void touch(const AnyItemCache::Slot& slot);
  void drop(AnyItemCache::Slot& slot);
  // Evicts values that nobody holds, writing them back first, until the rest fit the limit.
  void trim();

  std::atomic<size_t> limit = SIZE_MAX;

 private:
  struct Victim {
    const AnyItemCache* cache;
    size_t item;
    std::unique_lock<std::mutex> lock;
  };

  std::optional<Victim> nextVictim();

  std::mutex mutex_;
  std::list<std::pair<const AnyItemCache*, size_t>> order_;  // the least recently used first
  size_t bytes_ = 0;
  size_t evicting_ = 0;  // the part of bytes_ that other threads are writing back
};

}  // namespace resurface

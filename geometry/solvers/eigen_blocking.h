#pragma once

#include <Eigen/Core>
#include <mutex>

namespace resurface {

// Eigen blocks its large products by the cache sizes that it detects, and the blocks set the order of sums. Call this
// before such a product, so that every machine sums alike. A host program is not affected: the shared library has a
// copy of Eigen's setting to itself (cmake/private_symbols.map).
inline void pinEigenBlocking() {
  constexpr std::ptrdiff_t kL1 = 32 << 10;
  constexpr std::ptrdiff_t kL2 = 512 << 10;
  constexpr std::ptrdiff_t kL3 = 8 << 20;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  // Other threads may be reading the sizes, so they are written only once.
  if (Eigen::l1CacheSize() != kL1 || Eigen::l2CacheSize() != kL2 || Eigen::l3CacheSize() != kL3)
    Eigen::setCpuCacheSizes(kL1, kL2, kL3);
}

}  // namespace resurface

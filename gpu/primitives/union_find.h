// Connected components within a kernel, on either device.
#pragma once

#include "gpu/base/arithmetic.h"
#include "gpu/base/atomic.h"

namespace resurface::gpu {

// Lock-free union-find with path halving, over items that start as their own parents. A root is always linked to a
// lower one, so each set's root ends as its lowest item, whatever the order of the joins.
struct UnionFind {
  uint32_t* parents;

  [[nodiscard]] RS_SHARED uint32_t rootOf(uint32_t item) const {
    for (uint32_t parent = loadShared(parents + item); parent != item; parent = loadShared(parents + item)) {
      const uint32_t grandparent = loadShared(parents + parent);
      if (grandparent != parent) storeShared(parents + item, grandparent);
      item = grandparent;
    }
    return item;
  }

  RS_SHARED void join(uint32_t a, uint32_t b) const {
    do {
      a = rootOf(a);
      b = rootOf(b);
    } while (a != b && !replaceIfEqual(parents + greater(a, b), greater(a, b), lesser(a, b)));
  }
};

}  // namespace resurface::gpu

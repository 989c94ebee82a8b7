// Sorting, prefix sums and compaction on either device.
#pragma once

#include "gpu/launch/launch.h"
#include "gpu/memory/buffer.h"
#include "gpu/primitives/primitives_math.h"

namespace resurface::gpu {

void sort(Buffer<uint64_t>& keys);

// Sorts stably, and returns each sorted key's former index.
Buffer<uint32_t> sortWithOrder(Buffer<uint64_t>& keys);

// Replaces each value by the sum of those before it, and returns the sum of all.
uint32_t exclusiveSum(Buffer<uint32_t>& values);

// Stream compaction: the indices of the flags that are 1, ascending. The others must be 0.
Buffer<uint32_t> indicesOf(Buffer<uint32_t> flags);

// The indices of the keys that differ from the one before.
Buffer<uint32_t> startsOfRuns(const Buffer<uint64_t>& keys);

// The distinct keys, ascending.
Buffer<uint64_t> sortedUnique(Buffer<uint64_t> keys);

// values[indices[0]], values[indices[1]], ...
template <class T>
Buffer<T> gather(const Buffer<T>& values, const Buffer<uint32_t>& indices) {
  static_assert(sizeof(T) % 4 == 0);
  Buffer<T> gathered(values.device(), indices.size());
  forEach(values.device(), indices.size(), GatherWords{values.data(), indices.data(), gathered.data(), sizeof(T) / 4});
  return gathered;
}

}  // namespace resurface::gpu

// Binary search, and the kernels behind primitives.h.
#pragma once

#include "gpu/base/portable.h"

namespace resurface::gpu {

struct IndexRange {
  uint32_t begin, end;
};

// The first index in [begin, end) whose key is not below `key`.
RS_SHARED uint32_t lowerBound(const uint64_t* keys, uint32_t begin, uint32_t end, uint64_t key) {
  while (begin < end) {
    const uint32_t middle = begin + (end - begin) / 2;
    const bool below = keys[middle] < key;
    begin = below ? middle + 1 : begin;
    end = below ? end : middle;
  }
  return begin;
}

// lowerBound over all `count` keys by galloping search, which is quicker if the answer lies near `guess`.
RS_SHARED uint32_t lowerBoundNear(const uint64_t* keys, uint32_t count, uint32_t guess, uint64_t key) {
  uint32_t begin = guess;
  uint32_t end = guess;
  for (uint32_t step = 16; begin > 0 && keys[begin - 1] >= key; step *= 4) {
    end = begin;
    begin -= begin < step ? begin : step;
  }
  for (uint32_t step = 16; end < count && keys[end] < key; step *= 4) {
    begin = end;
    end += count - end < step ? count - end : step;
  }
  return lowerBound(keys, begin, end, key);
}

struct WriteIndex {
  uint32_t* indices;

  RS_SHARED void operator()(uint32_t i) const { indices[i] = i; }
};

// Gathers items of any type, each `words` 32-bit words long.
struct GatherWords {
  const void* from;
  const uint32_t* indices;
  void* to;
  size_t words;

  RS_SHARED void operator()(uint32_t i) const {
    const uint32_t* source = static_cast<const uint32_t*>(from) + indices[i] * words;
    uint32_t* target = static_cast<uint32_t*>(to) + i * words;
    for (size_t word = 0; word < words; ++word) target[word] = source[word];
  }
};

// The scatter of stream compaction. `flagsBefore` is the exclusive prefix sum of the flags.
struct ListFlagged {
  const uint32_t* flagsBefore;
  uint32_t count;
  uint32_t total;
  uint32_t* indices;

  RS_SHARED void operator()(uint32_t i) const {
    if ((i + 1 < count ? flagsBefore[i + 1] : total) != flagsBefore[i]) indices[flagsBefore[i]] = i;
  }
};

struct FlagFirstOfRun {
  const uint64_t* keys;
  uint32_t* flags;

  RS_SHARED void operator()(uint32_t i) const { flags[i] = i == 0 || keys[i] != keys[i - 1] ? 1 : 0; }
};

}  // namespace resurface::gpu

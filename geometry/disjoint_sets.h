#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace resurface {

class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : parents_(count), sizes_(count, 1) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  uint32_t rootOf(uint32_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  // False if they were already together.
  bool join(uint32_t a, uint32_t b) {
    a = rootOf(a);
    b = rootOf(b);
    if (a == b) return false;
    if (sizes_[a] < sizes_[b]) std::swap(a, b);
    parents_[b] = a;
    sizes_[a] += sizes_[b];
    return true;
  }

  uint32_t sizeOf(uint32_t item) { return sizes_[rootOf(item)]; }

  // The root of the largest set; among equals, the one with the lowest item.
  uint32_t largest() {
    uint32_t best = 0;
    for (uint32_t item = 1; item < parents_.size(); ++item) best = sizeOf(item) > sizeOf(best) ? item : best;
    return rootOf(best);
  }

 private:
  std::vector<uint32_t> parents_;
  std::vector<uint32_t> sizes_;
};

}  // namespace resurface

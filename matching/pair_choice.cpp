#include "matching/pair_choice.h"

namespace resurface {

std::vector<PhotoPair> choosePairs(std::span<const Features> features) {
  std::vector<PhotoPair> pairs;
  for (uint32_t first = 0; first < features.size(); ++first) {
    for (uint32_t second = first + 1; second < features.size(); ++second) pairs.emplace_back(first, second);
  }
  return pairs;
}

}  // namespace resurface

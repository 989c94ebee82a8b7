#include "gpu/base/digest.h"

#include <xxhash.h>

namespace resurface {

uint64_t digestOf(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace resurface

#pragma once

#include <cstdint>
#include <string_view>

namespace resurface {

// XXH3, for cache keys and for comparing results. Pass one digest as the next one's seed to chain them.
uint64_t digestOf(std::string_view bytes, uint64_t seed = 0);

}  // namespace resurface

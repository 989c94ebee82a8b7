#pragma once

#include <span>
#include <utility>

#include "features/features.h"

namespace resurface {

// Two photos, the lower index first.
using PhotoPair = std::pair<uint32_t, uint32_t>;

// The pairs worth matching, in ascending order.
std::vector<PhotoPair> choosePairs(std::span<const Features> features);

}  // namespace resurface

// Lossless compression of arrays whose neighbouring items are alike, on either device. Each word of an item is
// predicted by the same word of the item before, and of every 32 residuals only the bit planes that are not all 0 are
// kept (after Knorr, Thoman and Fahringer, "ndzip", 2021). A GPU so has less to send to the disk, which no host library
// could give.
#pragma once

#include <cstdint>

#include "gpu/memory/buffer.h"

namespace resurface::gpu {

// `words` are on `device`, and hold `items` of `width` words each.
Buffer<uint32_t> packBits(Device device, const uint32_t* words, uint32_t items, uint32_t width);

// Writes the words to the device of `packed`. Returns false if its length does not fit.
[[nodiscard]] bool unpackBits(const Buffer<uint32_t>& packed, uint32_t* words, uint32_t items, uint32_t width);

}  // namespace resurface::gpu

// Locates a square marker's corners to a fraction of a pixel, where the lines fitted to its four edges meet.
#pragma once

#include <array>
#include <optional>

#include "gpu/base/linear.h"
#include "gpu/memory/image.h"

namespace resurface {

using Quad = std::array<Vec2d, 4>;

// `rough` runs clockwise, and is right within half a cell. `cells` counts those along a side, with the black border's.
// Gives nothing if an edge is not straight, as where something hides it.
std::optional<Quad> refineCorners(const Image<uint8_t>& grey, Quad rough, int cells);

}  // namespace resurface

// Tells whether a grey image shows a colour photo's view again, as a multispectral camera's bands do: from the same
// place, through a lens beside it. A band's brightness says little of the colours, so their edges are compared.
#pragma once

#include <span>
#include <vector>

#include "gpu/memory/image.h"

namespace resurface {

// The small copy of a photo that the comparison takes: its central square, in grey.
Image<uint8_t> viewThumbnailOf(const Image<Rgb>& photo);

// For each of `greys`, the highest correlation of its edges with those of any of `colours`, over the small shifts and
// the zooms that lie between the lenses of one camera.
std::vector<double> viewCorrelations(std::span<const Image<uint8_t>> greys, std::span<const Image<uint8_t>> colours);

// In real sets, one channel of a photo mostly reaches 0.6 to 0.9, and the view from a step away under 0.35.
inline constexpr double kCorrelationOfSameView = 0.45;

}  // namespace resurface

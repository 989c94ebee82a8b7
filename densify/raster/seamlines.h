// Chooses the photo for each cell of an orthophoto by alpha-expansion, so that seams run where the photos agree
// (Agarwala et al., "Interactive Digital Photomontage", 2004).
#pragma once

#include "densify/raster/ortho_layers.h"

namespace resurface {

inline constexpr int32_t kNoLayer = -1;

// Returns each cell's layer, or kNoLayer where none sees it.
Image<int32_t> chooseLayers(const OrthoLayers& all);

}  // namespace resurface

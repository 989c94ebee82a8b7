// Evens out the photos of an orthophoto. As in multi-band blending (Burt and Adelson 1983), each photo keeps its detail
// and takes its low frequencies from a blend with the others.
#pragma once

#include "densify/raster/ortho_layers.h"

namespace resurface {

// Before the seams are chosen: a gain per photo for its exposure, and wide offsets for vignetting, haze and sheen.
void levelLayers(OrthoLayers& all);

// Spreads the step that is left at each seam over a few cells.
void levelSeamlines(OrthoLayers& all, const Image<int32_t>& chosen);

}  // namespace resurface

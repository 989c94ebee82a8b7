// Gain compensation, which evens out the photos' exposures.
#pragma once

#include "densify/texture/sightings.h"

namespace resurface {

// Sets the views' gains so that they agree on the colours of the faces that they share.
void compensateGains(const FaceObservations& observations, std::span<TextureView> views);

}  // namespace resurface

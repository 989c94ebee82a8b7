// Chooses the pairs of photos to match from rough poses in metres, such as a phone's. Unlike image retrieval, this
// works on bare walls, and never pairs two places that only look alike.
#pragma once

#include "geometry/camera/camera.h"
#include "matching/pairs/pair_choice.h"

namespace resurface {

// Ascending. The cameras are in the order of shooting. Each gets the next few, and those elsewhere on the walk that
// share most of its view.
std::vector<PhotoPair> choosePairsByPose(std::span<const Camera> cameras);

}  // namespace resurface

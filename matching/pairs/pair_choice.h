// Chooses the pairs of photos to match, so that the work on a large set grows linearly and not quadratically.
#pragma once

#include <optional>
#include <span>
#include <utility>

#include "features/keypoints/features.h"
#include "gpu/launch/device.h"

namespace resurface {

// Two photos, the lower index first.
using PhotoPair = std::pair<uint32_t, uint32_t>;

// The pairs worth matching, ascending. Up to `exhaustiveUpTo` photos, matching is exhaustive. Beyond, each photo gets a
// fixed number of partners: by image retrieval, by sequence, and by distance between `positions`, which holds GPS fixes
// or given camera centres where there are any. In a dense video only keyframes do, and each other frame gets the two
// beside it.
std::vector<PhotoPair> choosePairs(Device device, std::span<const Features> features,
                                   std::span<const std::optional<Vec3d>> positions, int exhaustiveUpTo);

}  // namespace resurface

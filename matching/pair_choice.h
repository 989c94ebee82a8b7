#pragma once

#include <optional>
#include <span>
#include <utility>

#include "features/keypoints/features.h"
#include "gpu/launch/device.h"

namespace resurface {

// Two photos, the lower index first.
using PhotoPair = std::pair<uint32_t, uint32_t>;

// The pairs worth matching, ascending. Up to `exhaustiveUpTo` photos that is all of them. Beyond, each photo gets
// a fixed number: those that look most like it, some that follow it in order, and the nearest by `places`,
// which holds GPS positions or given camera centres where there are any.
std::vector<PhotoPair> choosePairs(Device device, std::span<const Features> features,
                                   std::span<const std::optional<Vec3d>> places, int exhaustiveUpTo);

}  // namespace resurface

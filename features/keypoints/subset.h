// The features that a mask leaves.
#pragma once

#include <span>

#include "features/keypoints/features.h"
#include "features/photos/photo_mask.h"

namespace resurface {

// The indices of the keypoints that lie two sigmas or more within the mask. Its boundary makes blobs that belong to no
// point of the scene.
std::vector<uint32_t> keypointsClearOfBoundary(const Features& features, const PhotoMask& mask);

// `indices` are ascending.
Features subsetOf(const Features& features, std::span<const uint32_t> indices);

}  // namespace resurface

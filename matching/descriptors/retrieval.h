// Image retrieval by a bag of visual words, with TF-IDF weights and cosine similarity (Sivic and Zisserman 2003). The
// words are descriptors drawn from the photos themselves, so there is no vocabulary to train or download.
#pragma once

#include <span>

#include "features/keypoints/features.h"
#include "gpu/launch/device.h"

namespace resurface {

// The few thousand that are likeliest to be found again from another view.
Features mostRepeatableOf(const Features& features);

// For each photo, up to `count` others, the most similar first.
std::vector<std::vector<uint32_t>> findSimilarPhotos(Device device, std::span<const Features> features, size_t count);

}  // namespace resurface

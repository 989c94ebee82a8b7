// A run knows its photos by their contents, so that none can change unnoticed.
#pragma once

#include "datasets/dataset.h"

namespace resurface {

// Reads every photo, mask and depth map, and notes their digests. A photo that cannot be read gets that as its problem.
void noteDigests(Dataset& dataset);

// The digest of the photos' names, bytes and given cameras, and of their capture. It does not depend on where the
// folder lies.
uint64_t digestOf(const Dataset& dataset);

// The digest of the mask files' bytes, and of the names of their photos.
uint64_t digestOfMasks(const Dataset& dataset, bool deferred);

// These throw if the file no longer has the digest that was noted.
std::string readPhotoFile(const DatasetPhoto& photo);
void requireSameMask(const DatasetPhoto& photo);
void requireSameDepth(const CaptureFrame& frame);

[[noreturn]] void failAsChanged(const Path& file);

}  // namespace resurface

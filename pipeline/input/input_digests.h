// A run knows its photos by their contents, so that none can change unnoticed.
#pragma once

#include "datasets/dataset.h"

namespace resurface {

// Reads every photo and mask, and notes their digests. A photo that cannot be read gets that as its problem.
void noteDigests(Dataset& dataset);

// Of the photos' names and bytes and the given calibration, wherever the folder lies.
uint64_t digestOf(const Dataset& dataset);

// Of the mask files' bytes, and which photos they belong to.
uint64_t digestOfMasks(const Dataset& dataset);

// Throws if it is not the file whose digest was noted.
std::string readPhotoFile(const DatasetPhoto& photo);
void requireSameMask(const DatasetPhoto& photo);

[[noreturn]] void failAsChanged(const Path& file);

}  // namespace resurface

// Decoded photos on the disk, so that a slow format such as HEIC or RAW is decoded once however little memory there is.
#pragma once

#include "datasets/dataset.h"
#include "gpu/cache/shelf.h"

namespace resurface {

// For a shelf of the dataset's LoadedPhotos, whose digests must have been noted. It keeps no JPEG, and nothing on a
// disk that is nearly full.
std::unique_ptr<Keeper> photoSpill(const Dataset& dataset, Path folder, std::function<bool()> isPrompt);

}  // namespace resurface

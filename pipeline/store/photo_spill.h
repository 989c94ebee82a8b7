// A disk cache of decoded photos, so that a slow format such as HEIC or RAW is decoded once, however little memory
// there is.
#pragma once

#include "datasets/dataset.h"
#include "gpu/cache/item_cache.h"

namespace resurface {

// The backing store for a cache of the dataset's LoadedPhotos, whose digests must have been noted. It skips formats
// that decode quickly, such as JPEG, and writes nothing to a disk that is nearly full.
std::unique_ptr<BackingStore> photoSpill(const Dataset& dataset, Path folder, std::function<bool()> isPrompt);

}  // namespace resurface

// Sub-pixel tracks. A blob detector finds a slightly different spot in each view, so one observation's patch is
// aligned with the other photos.
#pragma once

#include "geometry/model/sparse_model.h"
#include "gpu/cache/item_source.h"
#include "gpu/launch/tasks.h"

namespace resurface {

// The model's tracks with aligned observations, each with its new uncertainty. An observation whose patch does not fit
// is dropped, and so is a track left with fewer than two. `photos` are on the host.
std::vector<Track> alignTracks(const SparseModel& model, const ItemSource<Image<uint8_t>>& photos,
                               const Progress& progress = {});

}  // namespace resurface

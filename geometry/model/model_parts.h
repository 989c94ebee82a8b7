// Copying and freeing a large model's points, each of which owns a track, on all threads.
#pragma once

#include "geometry/model/sparse_model.h"

namespace resurface {

// The model with poses only for these photos, which are ascending, and the points that two of them see.
SparseModel partOf(const SparseModel& model, const std::vector<uint32_t>& photos);

void discardPoints(SparseModel& model);

}  // namespace resurface

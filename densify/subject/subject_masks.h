// Finds an object in each photo of one pass, from coarse depth maps.
#pragma once

#include "features/photos/run_length_mask.h"
#include "geometry/subject/passes.h"

namespace resurface {

// Sets the masks of the pass's photos, and leaves the others. A photo that does not show the object is hidden whole.
// Returns false, and sets none, if nothing stands where the photos look.
bool maskObject(Device device, const SparseModel& model, const Pass& pass, const Photos& photos,
                std::vector<RunLengthMask>& masks);

}  // namespace resurface

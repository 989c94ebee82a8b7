// Finds an object in each photo of one pass, from coarse depth maps.
#pragma once

#include "features/photos/run_length_mask.h"
#include "geometry/subject/passes.h"

namespace resurface {

// Sets the masks of the pass's photos, and leaves the others. A photo that does not show the object is hidden whole.
// Returns false, and sets none, if nothing stands where the photos look.
bool maskObject(Device device, const SparseModel& model, const Pass& pass, const Photos& photos,
                std::vector<RunLengthMask>& masks);

// Some of the masks, one per photo, outline a subject, and the others have a width of 0. Gives each registered photo
// among those a mask of that subject. Returns false, and sets none, if no surface lies within all outlines.
bool propagateMasks(Device device, const SparseModel& model, const Photos& photos, std::vector<RunLengthMask>& masks);

}  // namespace resurface

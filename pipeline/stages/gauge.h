// Chooses the world frame of estimated cameras: by an earlier run, by GPS, or else upright at an arbitrary scale.
#pragma once

#include "matching/structure_from_motion.h"
#include "pipeline/input/decoded_photos.h"
#include "pipeline/report/report.h"

namespace resurface {

// Moves the model into the frame that it returns. `folder` is the run's, which may hold an anchor.
WorldFrame chooseFrame(const Path& folder, const PhotoSet& set, const Photos& photos, const SparseOptions& options,
                       SparseModel& model, StageNotes& notes);

}  // namespace resurface

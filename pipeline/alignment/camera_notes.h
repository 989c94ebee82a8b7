// What the report says of the cameras: each photo's way into the model, and how precisely they are known.
#pragma once

#include "matching/sfm/mapping.h"
#include "pipeline/base/advice.h"

namespace resurface {

void noteEntries(PhotoNames names, const Mapping& mapping, StageNotes& notes);

// Notes the standard deviations of estimated cameras, and doubts those that are too large. They come late, since the
// work goes on behind the next stages.
void notePrecision(PhotoNames names, const SparseModel& model, StageNotes& notes);

}  // namespace resurface

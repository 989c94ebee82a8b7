// Puts what the checks found into doubts: one sentence each, which names the photos and says what to do.
#pragma once

#include "geometry/bundle/linearised_model.h"
#include "matching/sfm/camera_checks.h"
#include "pipeline/base/advice.h"

namespace resurface {

void doubtCameras(PhotoNames names, const CameraFaults& faults, bool areGiven, StageNotes& notes);

void doubtPrecision(PhotoNames names, const SparseModel& cameras, const CameraPrecision& precision, StageNotes& notes);

// `conflicts` holds, per photo, the percentage of its surface that it and its usual neighbour see through, or NaN.
// The `outvoted` photos agree with one another, and so may have little of that, but not with the rest.
void doubtDepths(PhotoNames names, const std::vector<double>& conflicts, std::span<const std::string> outvoted,
                 StageNotes& notes);

// A model that lacks over a third of the photos is not what was asked for, however right it is.
void doubtCompleteness(PhotoNames names, const SparseModel& model, StageNotes& notes);

}  // namespace resurface

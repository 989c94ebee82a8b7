// Places a model on the photos' GPS fixes.
#pragma once

#include "pipeline/frame/frame_inputs.h"

namespace resurface {

// Moves an upright model, whose z may be `tiltError` from the vertical, and returns its new frame. Nothing, and the
// model stays as it is, if the fixes give no scale.
std::optional<WorldFrame> applyGps(const FrameInputs& inputs, double tiltError, SparseModel& model, StageNotes& notes);

}  // namespace resurface

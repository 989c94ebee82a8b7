// Places a model on the project's ground control points.
#pragma once

#include "pipeline/frame/frame_inputs.h"

namespace resurface {

// Moves a model from `frame` onto the control points, and returns its new frame. If they cannot place it, it is
// only measured against them. Notes each point's error, the wrong marks and any fault.
WorldFrame applyControl(const FrameInputs& inputs, const WorldFrame& frame, SparseModel& model, StageNotes& notes);

}  // namespace resurface

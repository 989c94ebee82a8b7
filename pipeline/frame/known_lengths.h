// Gives a model its true scale, from the project's scale bars and markers.
#pragma once

#include "pipeline/frame/frame_inputs.h"

namespace resurface {

// Scales the model, and returns what gave the scale; nothing if the project has no known length, or none fits. A model
// that GPS has placed keeps its shape, and the middle of its cameras.
std::optional<WorldFrame::Evidence> applyKnownLengths(const FrameInputs& inputs, const WorldFrame& frame,
                                                      SparseModel& model, StageNotes& notes);

}  // namespace resurface

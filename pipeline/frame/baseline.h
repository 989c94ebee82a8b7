// The scale that the distance between two cameras of a rig gives.
#pragma once

#include "pipeline/frame/frame_inputs.h"

namespace resurface {

// Returns the factor to metres; nothing, with a doubt, if the two folders of --baseline are no rig. Throws if the set
// lacks one of them.
std::optional<double> scaleFromBaseline(const FrameInputs& inputs, const SparseModel& model, StageNotes& notes);

}  // namespace resurface

// The frame of a model whose photos came with a device's own poses.
#pragma once

#include "pipeline/frame/frame_inputs.h"

namespace resurface {

// The model is in that frame already, so that it lines up with what else the device recorded.
WorldFrame frameOfDevice(const FrameInputs& inputs, const SparseModel& model);

}  // namespace resurface

// Where the photos show the control points: by the list, by the viewer's edits, and by coded markers.
#pragma once

#include "geometry/frame/control_fit.h"
#include "pipeline/frame/frame_inputs.h"

namespace resurface {

[[noreturn]] void refuseControl(const ControlFile& file, std::string_view cause);

// In the file's order and coordinates.
std::vector<SurveyedPoint> markedPointsOf(const ControlFile& file, const FrameInputs& inputs, const SparseModel& model,
                                          StageNotes& notes);

}  // namespace resurface

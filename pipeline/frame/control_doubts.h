// What control and check points say against a model's placement.
#pragma once

#include "datasets/control/control_file.h"
#include "geometry/frame/control_fit.h"
#include "pipeline/base/stage_notes.h"

namespace resurface {

// `promised` is the accuracy in metres of what placed the model, if that was not these points.
void doubtControl(const ControlFile& file, std::span<const SurveyedPoint> points, const ControlFit& fit,
                  const SparseModel& model, double promised, StageNotes& notes);

}  // namespace resurface

// What the report says of a survey: its control points, and the figures and the maps of its survey page.
#pragma once

#include "geometry/frame/control_fit.h"
#include "pipeline/base/stage_notes.h"
#include "pipeline/input/decoded_photos.h"

namespace resurface {

// Adds `control` to the details, and `crs` if the file names one. `points` are the file's, in the model's frame.
void noteControl(const ControlFile& file, std::span<const SurveyedPoint> points, const ControlFit& fit,
                 std::span<const std::string> photoNames, double groundResolution, StageNotes& notes);

// Adds `survey` to the details, for a model that GPS or control points have placed.
void noteSurvey(const SparseModel& model, const WorldFrame& frame, const PhotoSet& set, StageNotes& notes);

// What the receivers usually state for their fixes, in metres across.
double statedAccuracyOf(const PhotoSet& set);

}  // namespace resurface

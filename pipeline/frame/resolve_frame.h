// The one place where the evidence on a model's scale, level and position is weighed. docs/formats.md states the
// precedence.
#pragma once

#include "pipeline/frame/frame_inputs.h"

namespace resurface {

struct ResolvedFrame {
  WorldFrame frame;
  FrameEvidence evidence;
  // From the measured frame, which the photos, GPS, known lengths and control points give, to the result's.
  std::optional<Similarity> placement{};
  Region region{};  // that gets a surface, about the frame's local origin
};

// Moves the model into the measured frame.
ResolvedFrame resolveFrame(const FrameInputs& inputs, SparseModel& model, StageNotes& notes);

// What exports are multiplied by.
struct ExportScale {
  enum class Status {
    None,  // none is saved
    Set,
    Overruled,  // by known lengths or control points that came later
    Dropped     // the cameras no longer fit those that it was measured on
  };

  Status status = Status::None;
  double factor = 1;
};

// `toSaved` leads from the result's frame to the one that the scale was measured in, if they still fit.
ExportScale resolveScale(const SavedScale& saved, const WorldFrame& frame, const std::optional<Similarity>& toSaved);

// Empty unless a saved scale goes unused.
std::string warningOf(const ExportScale& scale, const WorldFrame& frame);

// A sentence on what decided each part of the frame, and what was overruled.
std::string describe(const FrameEvidence& evidence);

}  // namespace resurface

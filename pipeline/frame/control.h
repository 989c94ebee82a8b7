// The sparse stage's work with ground control points.
#pragma once

#include "pipeline/frame/gauge.h"

namespace resurface {

struct ControlOptions {
  std::string checks;

  void fields(OptionVisitor& field) { field("check", checks, {}, "as --check: the points' names, joined by commas"); }
};

// Moves a model from `frame` onto the set's control points, and returns its new frame. If they cannot place it, it is
// only measured against them. Notes each point's error, the wrong marks and any fault.
WorldFrame applyControl(const ControlFile& file, const ControlOptions& options, const GaugeInputs& inputs,
                        const WorldFrame& frame, SparseModel& model, StageNotes& notes);

}  // namespace resurface

// Chooses the world frame: that of given cameras, of an earlier run or of GPS, or else upright, at a true scale if
// markers or a scale bar give one.
#pragma once

#include "geometry/frame/true_scale.h"
#include "pipeline/alignment/subject.h"
#include "pipeline/project/edits.h"

namespace resurface {

struct GaugeInputs {
  Path folder;  // of the run, which may hold an anchor
  const PhotoSet& set;
  Photos photos;
  SparseOptions options;
  const FoundObject& object;
  ScaleBars bars;  // that the user has marked
  const Edits& edits;
};

// Moves the model into the frame that it returns.
WorldFrame chooseFrame(const GaugeInputs& inputs, SparseModel& model, StageNotes& notes);

}  // namespace resurface

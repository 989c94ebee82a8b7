// Mends what growing a model photo by photo can leave wrong.
#pragma once

#include "matching/sfm/growth.h"

namespace resurface {

// A photo that came while the lens was still far off can be caught in a local minimum. Those that do not fit their
// strongest pair are placed anew, if that explains more.
void replaceMisfits(Growth& growth, const SparseModel& tagged, const ViewGraph& graph);

// Drift leaves the two ends of a loop apart, with their points doubled. A tolerance that starts wide draws them
// together.
void closeLoops(GrowingModel& model, const ViewGraph& graph);

}  // namespace resurface

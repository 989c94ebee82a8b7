#pragma once

#include "geometry/model/view_graph.h"

namespace resurface {

// Sets the focal length of every lens that is only a guess to the one under which the pairs' fundamental matrices
// come nearest to essential ones, with two equal singular values (Mendonca and Cipolla 1999).
// So it does for one from EXIF that they plainly contradict.
void estimateFocalLengths(SparseModel& model, const ViewGraph& graph);

}  // namespace resurface

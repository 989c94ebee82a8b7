// Self-calibration of focal lengths. With the right K, E = K2^T F K1 has two equal singular values (Mendonca and
// Cipolla 1999).
#pragma once

#include "geometry/model/view_graph.h"

namespace resurface {

// Searches for the focal lengths that bring the pairs' fundamental matrices nearest to essential ones. A guessed focal
// length is always replaced, one from EXIF only if the matches plainly contradict it, and a given one never.
void estimateFocalLengths(SparseModel& model, const ViewGraph& graph);

}  // namespace resurface

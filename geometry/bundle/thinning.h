// A small part of a model that is held as firmly, link for link, as the whole.
#pragma once

#include "geometry/model/sparse_model.h"

namespace resurface {

// Keeps a few short tracks all over each photo, and more where few tie two groups together. Of a large set it also
// leaves out photos that see nothing new, unless that would weaken such a tie.
SparseModel thinned(const SparseModel& model);

}  // namespace resurface

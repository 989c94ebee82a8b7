// Bundle adjustment estimates a focal length, the principal point, k1 and k2. More terms make most models worse, since
// they bend to the noise; some lenses need them.
#pragma once

#include "geometry/model/sparse_model.h"

namespace resurface {

// For each ordinary lens that several photos share, tries the pixels' aspect ratio, k3, p1 and p2 on a sample of an
// adjusted model, and keeps them if they explain much of the error. Returns whether any lens changed; the model must
// then be adjusted again.
bool extendLenses(SparseModel& model);

// The same for all the lenses of a rig at once, with the poses. Terms that one camera's free poses would absorb show
// once those are tied to another's. The points keep their old positions.
bool extendLensesOfRig(SparseModel& model);

}  // namespace resurface

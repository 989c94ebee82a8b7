// Which photos share a calibration. Tags cannot always tell: zooming a video, or cropping and resizing, leaves none.
#pragma once

#include "geometry/model/sparse_model.h"

namespace resurface {

// An equidistant lens that spans 180 degrees along the longer side, from which adjustment reaches the usual others.
Lens guessedFisheye(int width, int height);

// Gives each photo a lens of its own, with a free focal length, unless its lens is given.
void splitLenses(SparseModel& model);

// Whether a focal length per photo fits the model's points far better than its shared ones do.
bool seemsZoomed(const SparseModel& model);

// Joins the lenses of photos that share one in `tagged`, and whose focal lengths have come out alike.
void mergeLenses(SparseModel& model, const SparseModel& tagged);

}  // namespace resurface

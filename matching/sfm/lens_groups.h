// Which photos share a calibration. Tags cannot always tell: zooming a video, or cropping and resizing, leaves none.
#pragma once

#include "matching/sfm/growing_model.h"

namespace resurface {

// An equidistant lens that spans 180 degrees along the longer side, from which adjustment reaches the usual others.
Lens guessedFisheye(int width, int height);

// Gives each registered photo a lens of its own, with a free focal length, unless its lens is given.
void splitLenses(SparseModel& model);

// Whether a focal length per photo fits the model's points far better than its shared ones do.
bool seemsZoomed(const SparseModel& model);

// Shares lenses as in `tagged`, unless the matches clearly need more. Then only alike focal lengths share one.
void regroupLenses(GrowingModel& model, const SparseModel& tagged, const ViewGraph& graph);

}  // namespace resurface

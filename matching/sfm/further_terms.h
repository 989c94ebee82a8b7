// Gives a nearly finished model the lens terms that its photos call for.
#pragma once

#include <span>

#include "geometry/model/sparse_model.h"

namespace resurface {

// `start` has the lenses as the photos' tags share them. Oblong pixels can pass for a zoom, so a lens that the model
// has split is joined again if it then fits better.
void tryFurtherLensTerms(const SparseModel& start, std::span<const Track> tracks, SparseModel& model);

// Photos without tags have often been undistorted already. If the model fits nearly as well without distortion, takes
// that away and returns true, since free coefficients would trade with the focal length to absorb other errors.
bool dropNeedlessDistortion(std::span<const Track> tracks, SparseModel& model);

}  // namespace resurface

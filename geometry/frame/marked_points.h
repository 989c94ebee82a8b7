// Points that a user or a marker has marked in photos, and that enter bundle adjustment beside the model's own.
#pragma once

#include "geometry/bundle/bundle_adjustment.h"

namespace resurface {

// An id above those of all the model's points.
uint32_t firstFreeId(const SparseModel& model);

// Adjusts the model together with `marked`, whose ids the options' priors name. Their positions are updated, and they
// do not stay in the model. Its own points are triangulated anew, since few of them take part.
void adjustWithMarks(SparseModel& model, std::span<SparsePoint> marked, const BundleAdjustmentOptions& options);

}  // namespace resurface

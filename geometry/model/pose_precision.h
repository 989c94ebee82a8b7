// How firmly a model's observations hold each pose: its covariance if the other cameras were exact.
#pragma once

#include "geometry/model/sparse_model.h"

namespace resurface {

// Standard deviations; 0 for a photo that is not registered.
struct PosePrecision {
  double rotation = 0;  // radians
  double centre = 0;    // as a share of the distance to what the photo sees
};

std::vector<PosePrecision> posePrecisions(const SparseModel& model);

// The photos that may be turned or shifted visibly. `slack` raises the limits.
std::vector<uint32_t> loosePhotosOf(const SparseModel& model, double slack = 1);

}  // namespace resurface

// Fixes along one line, as over a road, cannot say how the model is rolled about it.
#pragma once

#include "geometry/frame/gps_fit.h"

namespace resurface {

// The distance in metres from their middle that 70% of the fixes lie within. 0 unless they spread far more on the map
// than in height.
double levelSpreadOf(const GpsFixes& fixes);

// For a model that lies on its fixes. `up` is the model's vertical by other evidence, which is good to `upError`
// radians. If the cameras lie near a line, rolls the model about it to the mean of the two, each by its uncertainty.
// Returns the standard deviation of the roll, or 0 if they form no line.
double settleRoll(SparseModel& model, const GpsFit& fit, const Vec3d& up, double upError);

}  // namespace resurface

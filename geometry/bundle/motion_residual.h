// The residuals of a measured motion between two poses, and their Jacobian.
#pragma once

#include "geometry/bundle/reprojection.h"

namespace resurface {

// Three residuals of the rotation and three of the translation. They and their rows of the Jacobian are multiplied by
// the root of the Cauchy loss's IRLS weight.
struct LinearisedMotion {
  Six residuals{};
  std::array<std::array<Six, 6>, 2> byPose{};  // the first photo's, and the second's
  double cost = 0;                             // the sum of squares, after the loss

  // `lossScale` is that of the observations. The motion keeps its weight against them as their loss widens.
  LinearisedMotion(const MotionPrior& prior, const PreparedPose& first, const PreparedPose& second, double lossScale);
};

}  // namespace resurface

#pragma once

#include "geometry/sparse_model.h"

namespace resurface {

struct BundleOptions {
  // Cameras need far fewer points than a model has. The points left out keep their old positions.
  int observationsPerPhoto = 200;
  int iterations = 15;
  // In units of an observation's uncertainty. Wide for a rough start, about 1 at the end.
  double lossScale = 1;
  // The focal length and principal point of a given calibration are always held.
  bool refineFocal = true;
  bool refineDistortion = true;
  bool refinePrincipalPoint = false;
};

// Refines poses, lenses and points with Ceres, on one thread so that the sums keep their order.
// Returns the final robust cost per observation.
double adjustBundle(SparseModel& model, const BundleOptions& options);

}  // namespace resurface

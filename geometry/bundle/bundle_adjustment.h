#pragma once

#include <span>

#include "geometry/model/sparse_model.h"

namespace resurface {

struct BundleOptions {
  // Cameras need far fewer points than a model has. The points left out keep their old positions.
  int observationsPerPhoto = 200;
  int iterations = 15;
  // In units of an observation's uncertainty. Wide for a rough start, about 1 at the end.
  double lossScale = 1;
  // Distortion is always refined. The focal length and principal point are held if given, or if there are places.
  bool refinePrincipalPoint = false;
  // Measured camera centres, in the model's frame, and their error. They keep a long or flat model from bending.
  std::span<const std::optional<Vec3d>> places{};
  Vec3d placeError{1, 1, 1};
  // If above 0, the lenses are held, and each pose is drawn to its start as if that erred by so many radians,
  // or by `shiftError` along each axis.
  double turnError = 0;
  double shiftError = 0;
  // More are solved iteratively.
  size_t mostPhotosForCeres = 60;
};

// Refines poses, lenses and points. No thread count changes the result.
void adjustBundle(SparseModel& model, const BundleOptions& options);

}  // namespace resurface

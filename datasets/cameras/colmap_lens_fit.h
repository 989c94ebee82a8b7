// COLMAP's camera models that we hold only through a fit of our fisheye model.
#pragma once

#include <span>
#include <string_view>

#include "geometry/camera/lens_model.h"

namespace resurface {

struct FittedColmapModel {
  using Extras = std::span<const double>;  // the parameters after the principal point

  int id;
  std::string_view name;
  bool oneFocalLength;
  size_t extraCount;
  // In focal lengths: how far from the principal point a ray at this angle to the axis lands, and the most that the
  // terms which are not radial move it there.
  double (*radiusAt)(double angle, Extras extras);
  double (*asymmetryAt)(double radius, Extras extras);

  struct Fit {
    Intrinsics lens;
    double worstPixels;  // within the photo
  };

  [[nodiscard]] size_t parameterCount() const { return (oneFocalLength ? 3 : 4) + extraCount; }
  [[nodiscard]] Fit fit(int width, int height, std::span<const double> parameters) const;
};

std::span<const FittedColmapModel> fittedColmapModels();

}  // namespace resurface

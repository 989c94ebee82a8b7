// COLMAP's camera models. There the centre of the top-left pixel is (0.5, 0.5).
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "geometry/camera/lens_model.h"

namespace resurface {

struct ColmapCameraModel {
  int id;
  std::string_view name;
  bool oneFocalLength;
  size_t distortionCount;
  bool fisheye;
  bool spherical = false;  // its parameters are the width and the height

  [[nodiscard]] size_t parameterCount() const { return spherical ? 2 : (oneFocalLength ? 3 : 4) + distortionCount; }
  [[nodiscard]] Intrinsics intrinsicsOf(int width, int height, std::span<const double> parameters) const;
  [[nodiscard]] std::vector<double> parametersOf(const Intrinsics& lens) const;
};

// Those that Intrinsics can hold, in the order that we prefer to write.
std::span<const ColmapCameraModel> colmapCameraModels();

// The first model that holds the lens exactly.
const ColmapCameraModel& colmapModelFor(const Intrinsics& lens);

}  // namespace resurface

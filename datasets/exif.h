#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace resurface {

struct Exif {
  // Make, model and focal length: equal for photos that can share a calibration.
  std::string cameraAndZoom;
  // The focal length over the photo's longer side, which survives resizing. Nothing if it is absent or absurd.
  std::optional<double> relativeFocal;
};

Exif readExif(std::string_view fileBytes);

}  // namespace resurface

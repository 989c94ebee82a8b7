#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "geometry/geodesy.h"

namespace resurface {

struct Exif {
  // Make, model and focal length: equal for photos that can share a calibration.
  std::string cameraAndZoom;
  // The focal length over the photo's longer side, which survives resizing. Nothing if it is absent or absurd.
  std::optional<double> relativeFocal;
  // The direction among the stored pixels that is up when the photo is shown.
  Vec2d up{0, -1};
  // A fix without an altitude has 0.
  std::optional<GeoPosition> position;
  int orientation = 1;  // from 1 to 8, as EXIF numbers them
};

// Of a JPEG file.
Exif readExif(std::string_view fileBytes);

// Of bytes that start with a TIFF header.
Exif readBareExif(std::string_view bytes, bool withOrientation);

}  // namespace resurface

// The EXIF fields that reconstruction uses: the camera, its focal length, the orientation, the GPS fix and the
// direction of gravity.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "geometry/camera/lens_model.h"
#include "geometry/frame/geodesy.h"
#include "geometry/frame/sensor_tags.h"

namespace resurface {

struct Exif {
  // Make, model, focal length and digital zoom: equal for photos that can share a calibration.
  std::string cameraAndZoom;
  // The focal length over the photo's longer side, which survives resizing. Nothing if it is absent or absurd,
  // or under a digital zoom, which only some makers count in.
  std::optional<double> relativeFocal;
  // The direction among the stored pixels that is up when the photo is shown.
  Vec2d up{0, -1};
  // The GPS fix. Its altitude is 0 if the file gives none.
  std::optional<GeoPosition> position;
  int orientation = 1;      // from 1 to 8, as EXIF numbers them
  bool isAdobeRgb = false;  // cameras say so by a tag, and embed no profile
  SensorTags sensors{};
  bool isSpherical = false;                 // a whole equirectangular panorama
  bool isFisheye = false;                   // by the lens's name
  std::optional<Intrinsics> calibration{};  // the factory's, for the photo at its full size
  std::optional<double> captureTime{};      // in seconds since 1970, by the camera's clock
  double longerSideAsShot = 0;              // in pixels, which resizing often leaves as it was; 0 if absent
};

// Reads the EXIF block of a JPEG file. `size` is the photo's, of which only the aspect ratio counts.
Exif readExif(std::string_view fileBytes, Vec2<int> size = {3, 2});

// Reads EXIF from bytes that start with a TIFF header. `xmp` is for the formats that keep their packet outside those.
Exif readBareExif(std::string_view bytes, bool withOrientation, Vec2<int> size = {3, 2}, std::string_view xmp = {});

// These give the fields of an Exif, for formats that hold the same facts in other ways.
std::optional<double> relativeFocalOf(double equivalentMillimetres, Vec2<int> size);
Vec2d upOfOrientation(int orientation);
// Nothing for zeros, which cameras write when they have no fix. The references are EXIF's.
std::optional<GeoPosition> fixOf(const GeoPosition& magnitudes, char latitudeRef, char longitudeRef, int altitudeRef);

}  // namespace resurface

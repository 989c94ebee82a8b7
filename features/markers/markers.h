// Finds ArUco and AprilTag markers, with OpenCV's detector (Garrido-Jurado et al. 2014).
#pragma once

#include <array>
#include <string>
#include <vector>

#include "features/photos/photos.h"
#include "gpu/base/linear.h"

namespace resurface {

struct Marker {
  int id;
  std::array<Vec2d, 4> corners;  // of its black square, clockwise from its own top left, in pixels of the photo
};

struct MarkerSet {
  std::string dictionary;                   // such as "ArUco 4x4"; empty if no marker was found
  std::vector<std::vector<Marker>> photos;  // without those whose id occurs twice in the photo
};

// Takes the dictionary that reads most markers in a sample of the photos. Masks are ignored.
MarkerSet findMarkers(const Photos& photos);

// A marker of the 5x5 ArUco dictionary, whose ids run to 999, with a pixel for each cell of its code and its border.
Image<uint8_t> drawMarker(int id);

}  // namespace resurface

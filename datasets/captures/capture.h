// What a phone or a headset records beside its photos: where it was, and what its depth sensor measured.
#pragma once

#include <vector>

#include "datasets/io/files.h"
#include "geometry/camera/camera.h"

namespace resurface {

struct CaptureFrame {
  std::string photo;  // its name among the dataset's photos; empty for a depth frame without one
  Pose pose;
  Path depth{};         // empty if it has none
  Path confidence{};    // likewise
  uint64_t digest = 0;  // of those two files when the run began
};

struct Capture {
  std::vector<CaptureFrame> frames;  // in the order of recording; empty for other inputs
  // Whether the poses are the device's own, in metres. Those are priors. Otherwise they are the photos' given cameras.
  bool hasDevicePoses = false;
  Vec3d up{};  // against gravity, among the poses; 0 if the format does not say
};

}  // namespace resurface

#pragma once

#include "gpu/base/linear.h"
#include "gpu/memory/image.h"

namespace resurface {

// A small piece of surface.
struct Point {
  Vec3f position;
  Vec3f normal;     // towards the cameras that saw it
  float footprint;  // the width of a pixel at its distance; more where depths are loose
  float area;       // of the surface that it stands for
  Rgba colour;
};

using PointCloud = Buffer<Point>;

}  // namespace resurface

// The kernel that picks the points in a tile and its margin.
#pragma once

#include "geometry/model/box.h"
#include "geometry/model/point_cloud.h"

namespace resurface::kernels {

struct FlagPointsAround {
  const Point* points;
  Box box;
  float margin;  // in footprints
  uint32_t* flags;

  RS_SHARED void operator()(uint32_t i) const {
    flags[i] = box.widened(margin * points[i].footprint).owns(points[i].position) ? 1 : 0;
  }
};

}  // namespace resurface::kernels

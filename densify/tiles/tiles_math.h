// The kernels that pick the points in a tile and its margin.
#pragma once

#include "geometry/model/box.h"
#include "geometry/model/point_cloud.h"

namespace resurface::kernels {

struct FlagPointsAround {
  const Point* points;
  Box box;
  float margin;  // in footprints
  uint32_t* flags;

  [[nodiscard]] RS_SHARED bool isAround(uint32_t i) const {
    return box.widened(margin * points[i].footprint).owns(points[i].position);
  }

  RS_SHARED void operator()(uint32_t i) const { flags[i] = isAround(i) ? 1 : 0; }
};

// Runs once each flag has been replaced by the sum of those before it.
struct CopyPointsAround {
  FlagPointsAround summed;
  Point* found;

  RS_SHARED void operator()(uint32_t i) const {
    if (summed.isAround(i)) found[summed.flags[i]] = summed.points[i];
  }
};

}  // namespace resurface::kernels

#pragma once

#include "geometry/model/point_cloud.h"

namespace resurface {

// A point with the photos that see it, as PMVS gives it.
struct Patch {
  Point point;
  float quality;                   // about its correlation
  std::vector<uint32_t> agreeing;  // the first is its reference
  std::vector<uint32_t> others;    // targets that should see it, but found no such depth
};

}  // namespace resurface

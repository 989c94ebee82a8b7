// The fit to GPS as release fd99df0 gave it, with wrong positions and wrong heights in one list.
#pragma once

#include "geometry/frame/world_frame.h"

namespace resurface {

struct PlaceFit {
  Similarity similarity;
  double typicalError = 0;
  std::vector<std::pair<uint32_t, double>> outliers;
};

}  // namespace resurface

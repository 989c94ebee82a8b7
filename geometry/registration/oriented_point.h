#pragma once

#include "gpu/base/linear.h"

namespace resurface {

struct OrientedPoint {
  Vec3f position;
  Vec3f normal;
};

// A point of the cloud that is moved, and its counterpart in the one that stays.
struct PointMatch {
  OrientedPoint source, target;
};

}  // namespace resurface

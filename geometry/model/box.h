#pragma once

#include "gpu/base/linear.h"

namespace resurface {

// Along the axes. By default it holds everything.
struct Box {
  static constexpr float kFar = 1e30F;

  Vec3f low{-kFar, -kFar, -kFar};
  Vec3f high{kFar, kFar, kFar};

  static RS_SHARED Box empty() { return {{kFar, kFar, kFar}, {-kFar, -kFar, -kFar}}; }

  [[nodiscard]] RS_SHARED bool isBounded() const { return high.x < kFar; }

  RS_SHARED void include(const Vec3f& point) {
    low = {lesser(point.x, low.x), lesser(point.y, low.y), lesser(point.z, low.z)};
    high = {greater(point.x, high.x), greater(point.y, high.y), greater(point.z, high.z)};
  }

  [[nodiscard]] RS_SHARED bool holds(const Vec3f& point) const {
    return point.x >= low.x && point.y >= low.y && point.z >= low.z && point.x <= high.x && point.y <= high.y &&
           point.z <= high.z;
  }

  // Without the upper faces, so that of boxes which share a face only one has a point.
  [[nodiscard]] RS_SHARED bool owns(const Vec3f& point) const {
    return holds(point) && point.x < high.x && point.y < high.y && point.z < high.z;
  }

  [[nodiscard]] RS_SHARED bool meets(const Box& other) const {
    return low.x <= other.high.x && low.y <= other.high.y && low.z <= other.high.z && other.low.x <= high.x &&
           other.low.y <= high.y && other.low.z <= high.z;
  }

  [[nodiscard]] RS_SHARED Box widened(float margin) const {
    return {low - Vec3f{margin, margin, margin}, high + Vec3f{margin, margin, margin}};
  }

  [[nodiscard]] RS_SHARED Vec3f nearestTo(const Vec3f& point) const {
    return {clampTo(point.x, low.x, high.x), clampTo(point.y, low.y, high.y), clampTo(point.z, low.z, high.z)};
  }

  [[nodiscard]] RS_SHARED bool isHitBy(const Vec3f& origin, const Vec3f& direction) const {
    float enter = 0;
    float leave = kFar;
    for (int axis = 0; axis < 3; ++axis) {
      const float step = direction[axis] == 0 ? 1 / kFar : direction[axis];
      const float first = (low[axis] - origin[axis]) / step;
      const float second = (high[axis] - origin[axis]) / step;
      enter = greater(enter, lesser(first, second));
      leave = lesser(leave, greater(first, second));
    }
    return enter <= leave;
  }
};

// Where a surface is wanted: within a box along the axes, and within one whose axes are rotated. By default everywhere.
struct Region {
  Box box{};
  Mat3f rotation = Mat3f::identity();  // to the axes of the second box
  Box rotatedBox{};

  [[nodiscard]] RS_SHARED bool holds(const Vec3f& point) const {
    return box.holds(point) && rotatedBox.holds(rotation * point);
  }
};

}  // namespace resurface

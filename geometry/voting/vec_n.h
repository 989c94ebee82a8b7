// A vector (a position or a direction) on the host, in up to 8 dimensions. Unused coordinates are 0.
#pragma once

#include <algorithm>
#include <numeric>

#include "geometry/voting/sites.h"
#include "gpu/base/linear.h"

namespace resurface {

struct VecN {
  std::array<float, kMostDimensions> values{};

  static VecN at(const float* first, int dimensions) {
    VecN position;
    std::copy_n(first, dimensions, position.values.begin());
    return position;
  }

  VecN operator+(VecN other) const {
    for (int k = 0; k < kMostDimensions; ++k) other.values[k] += values[k];
    return other;
  }
  VecN operator*(float factor) const {
    VecN scaled = *this;
    for (float& value : scaled.values) value *= factor;
    return scaled;
  }
  VecN operator-(const VecN& other) const { return *this + other * -1; }
};

inline float dot(const VecN& a, const VecN& b) {
  return std::inner_product(a.values.begin(), a.values.end(), b.values.begin(), 0.0F);
}

inline Vec3f vectorAt(const float* first) { return {first[0], first[1], first[2]}; }

inline Sites sitesAt(Device device, int dimensions, const std::vector<VecN>& positions) {
  std::vector<float> coordinates;
  for (const VecN& position : positions) {
    coordinates.insert(coordinates.end(), position.values.begin(), position.values.begin() + dimensions);
  }
  return {dimensions, upload(device, coordinates)};
}

}  // namespace resurface

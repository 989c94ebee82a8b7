#pragma once

#include <vector>

#include "densify/pinhole.h"
#include "gpu/image.h"

namespace resurface {

struct DepthPixel {
  float depth;  // along the camera's axis; 0 where there is none
  // The normal in the camera's frame as three signed bytes, then the matching cost as seven bits.
  int32_t normalAndCost;
};

template <class L>
RS_SHARED typename L::Int packNormalAndCost(const Vec3<typename L::Float>& normal, typename L::Float cost) {
  const auto byte = [](typename L::Float value) {
    return L::toInt(clampTo(value, -1.0F, 1.0F) * 127.0F + 256.5F) & 255;
  };
  return byte(normal.x) | byte(normal.y) << 8 | byte(normal.z) << 16 |
         L::toInt(clampTo(cost, 0.0F, 1.0F) * 127.0F + 0.5F) << 24;
}

template <class L>
RS_SHARED Vec3<typename L::Float> unpackNormal(typename L::Int packed) {
  const auto part = [&](int shift) { return L::toFloat((((packed >> shift) & 255) ^ 128) - 128) * (1.0F / 127); };
  return {part(0), part(8), part(16)};
}

template <class L>
RS_SHARED typename L::Float unpackCost(typename L::Int packed) {
  return L::toFloat(packed >> 24) * (1.0F / 127);
}

// One photo as the dense stages see it: undistorted, and no larger than the quality allows.
struct DepthView {
  uint32_t photo = 0;
  Camera camera;
  std::vector<uint32_t> neighbours;  // other views that see the same surface, the most useful first
  Image<Rgba> colour;                // alpha is 0 where undistortion left no pixel
  Image<DepthPixel> depth;
};

// Depths that several views agree on, or 0: space in front of them is empty.
struct SightMap {
  Pinhole camera{};
  Image<float> depth;
};

}  // namespace resurface

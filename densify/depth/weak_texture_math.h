#pragma once

#include "densify/depth/patch_cost_math.h"

namespace resurface::kernels {

// A square of pixels.
struct CoarseCell {
  float inverseDepth;  // the mean of the agreed ones; 0 unless all are
  Rgba colour;
};

struct SummariseCells {
  ImageView<const Rgba> colour;
  ImageView<const float> agreed;
  int side;
  ImageView<CoarseCell> cells;

  RS_SHARED void operator()(int x, int y) const {
    Vec3i sum{};
    float inverseDepths = 0;
    bool isAgreed = true;
    uint8_t alpha = 255;
    for (int k = 0; k < side * side; ++k) {
      const Rgba pixel = colour(x * side + k % side, y * side + k / side);
      const float depth = agreed(x * side + k % side, y * side + k / side);
      sum += {pixel.r, pixel.g, pixel.b};
      alpha &= pixel.a;
      isAgreed &= depth > 0;
      inverseDepths += depth > 0 ? 1 / depth : 0;
    }
    const Vec3<uint8_t> mean = ((sum * 2 + Vec3i{1, 1, 1} * (side * side)) / (2 * side * side)).as<uint8_t>();
    cells(x, y) = {isAgreed ? inverseDepths / static_cast<float>(side * side) : 0, {mean.x, mean.y, mean.z, alpha}};
  }
};

// A pixel takes the plane of a cell nearby whose colour it has, so planes end at the edge and not a cell before it.
// It keeps a depth that lies elsewhere if that is agreed, or matches well, as on a thin pole.
struct ApplyPlanes {
  static constexpr float kCost = 0.4F;  // good enough to fuse
  static constexpr int kReach = 2;      // cells
  static constexpr int kColourLimit = 15;

  Pinhole camera;
  ImageView<const Rgba> colour;
  ImageView<const float> agreed;
  int side;
  ImageView<const CoarseCell> cells;
  ImageView<const uint16_t> labels;  // 0 for no plane
  const Plane<float>* planes;        // at pixel (0, 0), from label 1 on
  float tolerance;                   // of inverse depth
  ImageView<DepthPixel> map;

  RS_SHARED void operator()(int x, int y) const {
    const Rgba own = colour(x, y);
    if (own.a != kUsable) return;
    int label = labels.clamped(x / side, y / side);
    int least = label > 0 ? 0 : kColourLimit;
    for (int k = 0; k < square(2 * kReach + 1) && least > 0; ++k) {
      const Vec2<int> at{x / side + k % (2 * kReach + 1) - kReach, y / side + k / (2 * kReach + 1) - kReach};
      if (labels.clamped(at.x, at.y) == 0) continue;
      const Rgba other = cells.clamped(at.x, at.y).colour;
      const int difference = magnitude(own.r - other.r) + magnitude(own.g - other.g) + magnitude(own.b - other.b);
      label = difference < least ? labels.clamped(at.x, at.y) : label;
      least = lesser(difference, least);
    }
    if (label == 0) return;
    const Vec2f at = Vec2<int>{x, y}.as<float>();
    const Plane<float> plane = planes[label - 1].movedBy(at.x, at.y);
    const bool isTrusted = agreed(x, y) > 0 || unpackCost<gpu::OneLane>(map(x, y).normalAndCost) < kCost;
    if (!(plane.inverseDepth > 0) || (isTrusted && magnitude(1 / map(x, y).depth - plane.inverseDepth) > tolerance))
      return;
    const Vec3f normal = -normalized(plane.scaledNormal(camera, camera.localRay(at.x, at.y)));
    map(x, y) = {1 / plane.inverseDepth, packNormalAndCost<gpu::OneLane>(normal, kCost)};
  }
};

}  // namespace resurface::kernels

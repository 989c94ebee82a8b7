// The kernels that summarise a view on coarse cells, and write the chosen planes back to its pixels.
#pragma once

#include "densify/depth/patch_cost_math.h"

namespace resurface::kernels {

// Grey levels beyond these may be clipped, and then look alike at any depth.
inline constexpr int kBlackLevel = 20;
inline constexpr int kWhiteLevel = 245;

// A square of pixels.
struct CoarseCell {
  float inverseDepth;  // the mean of the agreed ones; 0 unless all are
  Rgba colour;
  int reach = 0;        // the largest radius of the patches that measured the depths, in cells
  float deviation = 0;  // the mean standard deviation of the inverse depths
};

// The variance of a cell's inverse depth about a plane through it. `tolerance` is a pixel of disparity.
template <class Number, class Value>
RS_SHARED Value anchorVariance(Number tolerance, Value deviation) {
  return square(0.4F * tolerance) + square(0.7F * deviation);
}

// In pixels.
RS_SHARED Vec2f centreOfCell(Vec2<int> cell, int side) {
  return (cell * side).as<float>() + Vec2f{1, 1} * (static_cast<float>(side - 1) / 2);
}

RS_SHARED int colourDistance(Rgba a, Rgba b) {
  return magnitude(a.r - b.r) + magnitude(a.g - b.g) + magnitude(a.b - b.b);
}

struct CellPlane {
  Plane<float> plane;  // over pixels, at pixel (0, 0)
  float deviation;     // of its inverse depth in the cell; 0 if the cell has no plane
  bool isEnclosed;     // it is this cell's alone, and not a whole region's
};

struct SummariseCells {
  ImageView<const Rgba> colour;
  ImageView<const float> agreed;
  ImageView<const DepthPixel> map;  // may be empty
  int side;
  ImageView<CoarseCell> cells;

  RS_SHARED void operator()(int x, int y) const {
    Vec3i sum{};
    float inverseDepths = 0;
    bool isAgreed = true;
    uint8_t alpha = 255;
    int reach = 0;
    float uncertainty = 0;
    for (int k = 0; k < side * side; ++k) {
      const Rgba pixel = colour(x * side + k % side, y * side + k / side);
      const float depth = agreed(x * side + k % side, y * side + k / side);
      sum += {pixel.r, pixel.g, pixel.b};
      alpha &= pixel.a;
      isAgreed &= depth > 0;
      inverseDepths += depth > 0 ? 1 / depth : 0;
      if (map.width == 0) continue;
      const DepthPixel& estimate = map(x * side + k % side, y * side + k / side);
      reach = greater<int>(reach, estimate.reach);
      uncertainty += unpackUncertainty(estimate.uncertainty);
    }
    const Vec3<uint8_t> mean = ((sum * 2 + Vec3i{1, 1, 1} * (side * side)) / (2 * side * side)).as<uint8_t>();
    cells(x, y) = {isAgreed ? inverseDepths / static_cast<float>(side * side) : 0,
                   {mean.x, mean.y, mean.z, alpha},
                   reach / side,
                   uncertainty * inverseDepths / static_cast<float>(square(side * side))};
  }
};

// A pixel takes the plane of a cell nearby whose colour it has, so planes end at the edge and not a cell before it.
// It keeps a depth that lies elsewhere if that is agreed, or matches well, as on a thin pole.
struct ApplyPlanes {
  static constexpr float kCost = 0.4F;       // good enough to fuse
  static constexpr int kReach = 2;           // cells; an edge keeps about two from counting as plain
  static constexpr int kColourLimit = 15;    // L1 in RGB; a higher one lets a plane cross faint edges
  static constexpr float kPrecise = 0.005F;  // of the depth; such a match is better than an enclosed plane

  Pinhole camera;
  ImageView<const Rgba> colour;
  ImageView<const float> agreed;
  int side;
  ImageView<const CoarseCell> cells;
  ImageView<const CellPlane> planes;
  float tolerance;  // of inverse depth
  ImageView<DepthPixel> map;

  RS_SHARED void operator()(int x, int y) const {
    const Rgba own = colour(x, y);
    if (own.a != kUsable) return;
    const CellPlane* chosen = &planes.clamped(x / side, y / side);
    int minimum = chosen->deviation > 0 && !chosen->isEnclosed ? 0 : kColourLimit;
    for (int k = 0; k < square(2 * kReach + 1) && minimum > 0; ++k) {
      const Vec2<int> at{x / side + k % (2 * kReach + 1) - kReach, y / side + k / (2 * kReach + 1) - kReach};
      const CellPlane& other = planes.clamped(at.x, at.y);
      if (other.deviation == 0 || other.isEnclosed) continue;
      const int difference = colourDistance(own, cells.clamped(at.x, at.y).colour);
      chosen = difference < minimum ? &other : chosen;
      minimum = lesser(difference, minimum);
    }
    if (chosen->deviation == 0) return;
    const Vec2f at = Vec2<int>{x, y}.as<float>();
    const Plane<float> plane = chosen->plane.movedBy(at.x, at.y);
    const DepthPixel matched = map(x, y);
    const float deviation = unpackUncertainty(matched.uncertainty) / matched.depth;
    if (chosen->isEnclosed && agreed(x, y) > 0 && unpackUncertainty(matched.uncertainty) < kPrecise) return;
    const bool isTrusted = (agreed(x, y) > 0 || unpackCost<gpu::OneLane>(matched.normalAndCost) < kCost) &&
                           matched.state == DepthState::Matched && matched.reach <= kReach * side;
    const bool isOffPlane = magnitude(1 / matched.depth - plane.inverseDepth) > tolerance + 2 * deviation;
    if (!(plane.inverseDepth > 0) || (isTrusted && isOffPlane)) return;
    // Where an agreed depth confirms the plane, it only smooths what was measured.
    const DepthState state = agreed(x, y) > 0 && !isOffPlane ? DepthState::Matched : DepthState::Inferred;
    const Vec3f normal = -normalized(plane.scaledNormal(camera, camera.localRay(at.x, at.y)));
    map(x, y) = {1 / plane.inverseDepth, packNormalAndCost<gpu::OneLane>(normal, kCost),
                 packUncertainty(chosen->deviation / plane.inverseDepth), 0, state};
  }
};

}  // namespace resurface::kernels

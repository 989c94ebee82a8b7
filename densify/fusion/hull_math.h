// The kernels that take points from the visual hull (Laurentini 1994), where stereo found none.
#pragma once

#include "densify/depth/depth_map.h"
#include "geometry/model/box.h"
#include "geometry/model/point_cloud.h"

namespace resurface::kernels {

inline constexpr int kHullStride = 3;  // pixels between the rays

// The depth at which each ray enters the hull, or 0. The hull is near the surface only where it is thin: across a
// slender part, or along an outline. Elsewhere it may span a hollow.
struct TraceHull {
  static constexpr float kMaxThickness = 0.04F;  // of the depth
  static constexpr int kClearance = 5;           // pixels from any agreed depth

  SightView own;
  const SightView* views;
  int viewCount;
  float nearest, farthest;
  ImageView<float> depths;

  [[nodiscard]] RS_SHARED bool lacksDepth(int x, int y) const {
    const ImageView<const float> sights{own.depths, own.camera.width, own.camera.height};
    for (int k = 0; k < 9; ++k) {
      if (sights.clamped(x + (k % 3 - 1) * kClearance, y + (k / 3 - 1) * kClearance) > 0) return false;
    }
    return sights(x, y) != kMaskedSight;
  }

  // One mask may be wrong, and so may one depth that sees through the point.
  [[nodiscard]] RS_SHARED bool isInHull(const Vec3f& point) const {
    int framed = 0;
    int against = 0;
    for (int i = 0; i < viewCount && against < 2; ++i) {
      const Vec3f local = views[i].camera.toCamera(point);
      const auto seen = views[i].camera.nearestPixel<gpu::OneLane>(local);
      if (!seen.inside) continue;
      const float depth = views[i].depths[seen.index];
      ++framed;
      against += depth == kMaskedSight || depth > 1.01F * local.z ? 1 : 0;
    }
    return against < 2 && 2 * framed > viewCount;
  }

  RS_SHARED void operator()(int column, int row) const {
    const Vec2<int> pixel{column * kHullStride, row * kHullStride};
    depths(column, row) = 0;
    if (!(nearest > 0) || !lacksDepth(pixel.x, pixel.y)) return;
    const Pinhole& camera = own.camera;
    const Vec3f ray = camera.rotation.transposed() * camera.localRay(pixel.as<float>().x, pixel.as<float>().y);
    const auto isInAt = [&](float depth) { return isInHull(camera.centre + ray * depth); };
    const float step = 1 + 2 / camera.fx;
    float entry = nearest;
    while (entry < farthest && !isInAt(entry)) entry *= step;
    float exit = entry;
    while (exit < entry * (1 + kMaxThickness) && isInAt(exit)) exit *= step;
    if (entry == nearest || entry >= farthest || exit >= entry * (1 + kMaxThickness)) return;
    float outside = entry / step;
    for (int halving = 0; halving < 3; ++halving) {
      const float middle = (outside + entry) / 2;
      (isInAt(middle) ? entry : outside) = middle;
    }
    depths(column, row) = entry;
  }
};

// A ray gives a point if it has a neighbour along each axis on the same surface, from which to take the normal.
struct EmitHullPoints {
  Pinhole camera;
  ImageView<const float> depths;
  const Rgba* colours;
  Region region;
  Point* points;
  uint32_t* flags;

  [[nodiscard]] RS_SHARED Vec3f positionAt(int column, int row) const {
    const Vec2f pixel = Vec2<int>{column * kHullStride, row * kHullStride}.as<float>();
    return camera.centre + camera.rotation.transposed() * camera.localRay(pixel.x, pixel.y) * depths(column, row);
  }

  [[nodiscard]] RS_SHARED Vec3f tangentAt(int column, int row, int right, int down) const {
    const float depth = depths(column, row);
    const auto end = [&](int side) {
      const int x = clampTo(column + side * right, 0, depths.width - 1);
      const int y = clampTo(row + side * down, 0, depths.height - 1);
      const bool isAlike = magnitude(depths(x, y) - depth) < 3 * kHullStride * depth / camera.fx;
      return isAlike ? positionAt(x, y) : positionAt(column, row);
    };
    return end(1) - end(-1);
  }

  RS_SHARED void operator()(int column, int row) const {
    const int index = row * depths.width + column;
    flags[index] = 0;
    if (!(depths(column, row) > 0)) return;
    const Vec3f normal = cross(tangentAt(column, row, 0, 1), tangentAt(column, row, 1, 0));
    const Vec3f position = positionAt(column, row);
    if (!(norm(normal) > 0) || !region.holds(position)) return;
    const float spacing = kHullStride * depths(column, row) / camera.fx;
    points[index] = {position, normalized(normal), spacing, square(spacing),
                     colours[(row * camera.width + column) * kHullStride]};
    flags[index] = 1;
  }
};

}  // namespace resurface::kernels

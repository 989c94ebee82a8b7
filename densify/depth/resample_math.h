// The kernels of undistortion and of the grey pyramid.
#pragma once

#include "densify/depth/depth_map.h"
#include "features/photos/photo_mask.h"
#include "geometry/camera/photo_warp.h"
#include "geometry/model/box.h"
#include "gpu/memory/image.h"

namespace resurface::kernels {

struct Undistort {
  ImageView<const Rgb> photo;
  ImageView<const uint8_t> mask;
  WarpView warp;
  Intrinsics lens;
  Intrinsics target;
  // Of a wide lens: the rotation from the target's camera frame to its own, and the cosine of its field angle.
  Mat3d toLens;
  double minCosine;
  int taps;  // bilinear samples along each side of a target pixel
  ImageView<Rgba> result;

  [[nodiscard]] RS_SHARED Vec3f sample(const Vec2f& at) const {
    const int x = static_cast<int>(floorf(at.x));
    const int y = static_cast<int>(floorf(at.y));
    const auto colourAt = [&](int column, int row) {
      const Rgb pixel = photo.clamped(column, row);
      return Vec3i{pixel.r, pixel.g, pixel.b}.as<float>();
    };
    const auto mix = [](const Vec3f& a, const Vec3f& b, float share) { return a + (b - a) * share; };
    const Vec2f fraction = at - Vec2<int>{x, y}.as<float>();
    return mix(mix(colourAt(x, y), colourAt(x + 1, y), fraction.x),
               mix(colourAt(x, y + 1), colourAt(x + 1, y + 1), fraction.x), fraction.y);
  }

  RS_SHARED void operator()(int x, int y) const {
    const Vec2d onPlane{(x - target.cx) / target.fx, (y - target.cy) / target.fy};
    Vec2d point{};
    if (lens.distortion.fisheye || lens.distortion.spherical) {
      const Vec3d direction = toLens * homogeneous(onPlane);
      if (direction.z < minCosine * norm(direction)) {
        result(x, y) = {0, 0, 0, kNotNeeded};
        return;
      }
      point =
          lens.distortion.fisheye ? FisheyeLens{lens.distortion}.imageOf(direction) : SphericalLens::imageOf(direction);
    } else {
      point = PerspectiveLens{lens.distortion}.distort(onPlane);
    }
    const Vec2f source = Vec2d{lens.fx * point.x + lens.cx, lens.fy * point.y + lens.cy}.as<float>();
    const Vec2f kept{clampTo(source.x, -0.5F, static_cast<float>(photo.width) - 0.5F),
                     clampTo(source.y, -0.5F, static_cast<float>(photo.height) - 0.5F)};
    if (!isKept(mask, kept.x, kept.y)) {
      result(x, y) = {0, 0, 0, kMaskedOut};
      return;
    }
    const Vec2f shown = warp.moved(kept);
    const auto step = static_cast<float>(lens.fx / target.fx / taps);
    Vec3f sum{};
    for (int j = 0; j < taps; ++j) {
      for (int i = 0; i < taps; ++i) {
        sum += sample(shown + Vec2<int>{2 * i + 1 - taps, 2 * j + 1 - taps}.as<float>() * (step / 2));
      }
    }
    const Vec3<uint8_t> colour = (sum / static_cast<float>(taps * taps) + Vec3f{0.5F, 0.5F, 0.5F}).as<uint8_t>();
    const bool inside = kept.x == source.x && kept.y == source.y;
    result(x, y) = {colour.x, colour.y, colour.z, inside ? kUsable : kNotNeeded};
  }
};

struct LeaveOutRaysPast {
  Box region;
  Pinhole camera;
  ImageView<Rgba> colour;

  RS_SHARED void operator()(int x, int y) const {
    const Vec3f ray = camera.rotation.transposed() * camera.localRay(static_cast<float>(x), static_cast<float>(y));
    if (!region.isHitBy(camera.centre, ray)) colour(x, y).a = kNotNeeded;
  }
};

struct ScaleDepths {
  ImageView<DepthPixel> map;
  float factor;

  RS_SHARED void operator()(int x, int y) const { map(x, y).depth *= factor; }
};

struct ToFineGrey {
  ImageView<const Rgba> colour;
  ImageView<uint16_t> grey;

  RS_SHARED void operator()(int x, int y) const {
    grey(x, y) = (scaledLuma(colour(x, y)) & ~1) | (colour(x, y).a == kUsable ? 1 : 0);
  }
};

// Downsamples by two with the binomial filter 1, 3, 3, 1 in both directions.
struct HalveSmoothly {
  ImageView<const uint16_t> large;
  ImageView<uint16_t> small;

  RS_SHARED void operator()(int x, int y) const {
    const auto filter = [](const auto& at, int centre) {
      return at(2 * centre - 1) + 3 * (at(2 * centre) + at(2 * centre + 1)) + at(2 * centre + 2);
    };
    const auto rowAt = [&](int row) { return filter([&](int column) { return large.clamped(column, row); }, x); };
    const int wanted =
        large(2 * x, 2 * y) | large(2 * x + 1, 2 * y) | large(2 * x, 2 * y + 1) | large(2 * x + 1, 2 * y + 1);
    small(x, y) = ((filter(rowAt, y) + 32) >> 6 & ~1) | (wanted & 1);
  }
};

}  // namespace resurface::kernels

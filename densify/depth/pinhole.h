// The pinhole camera model that the dense stages' kernels use.
#pragma once

#include "geometry/camera/camera.h"
#include "gpu/launch/lanes.h"

namespace resurface {

// A camera without distortion, in single precision, for kernels. Its functions take floats or SIMD vectors.
struct Pinhole {
  Mat3f rotation;
  Vec3f centre;
  float fx, fy, cx, cy;
  int width, height;

  static Pinhole of(const Camera& camera) {
    const Intrinsics& lens = camera.intrinsics;
    const auto single = [](double value) { return static_cast<float>(value); };
    return {camera.pose.rotation.as<float>(),
            camera.pose.centre.as<float>(),
            single(lens.fx),
            single(lens.fy),
            single(lens.cx),
            single(lens.cy),
            lens.width,
            lens.height};
  }

  // Returns the pixel's ray in the camera's frame, scaled to a depth of 1.
  template <class Float>
  [[nodiscard]] RS_SHARED Vec3<Float> localRay(Float x, Float y) const {
    return {(x - cx) * (1 / fx), (y - cy) * (1 / fy), Float{} + 1.0F};
  }

  template <class Float>
  [[nodiscard]] RS_SHARED Vec3<Float> toCamera(const Vec3<Float>& world) const {
    return rotation * Vec3<Float>{world.x - centre.x, world.y - centre.y, world.z - centre.z};
  }

  template <class L>
  struct NearestPixel {
    typename L::Float x, y;  // whole numbers, clamped to the image
    typename L::Int index;
    typename L::Mask inside;
  };

  template <class L>
  [[nodiscard]] RS_SHARED NearestPixel<L> nearestPixel(const Vec3<typename L::Float>& local) const {
    const typename L::Float perDepth = 1.0F / local.z;
    const typename L::Float x = local.x * perDepth * fx + (cx + 0.5F);
    const typename L::Float y = local.y * perDepth * fy + (cy + 0.5F);
    const typename L::Float keptX = clampTo(x, 0.0F, static_cast<float>(width) - 0.01F);
    const typename L::Float keptY = clampTo(y, 0.0F, static_cast<float>(height) - 0.01F);
    const typename L::Int column = L::toInt(keptX);
    const typename L::Int row = L::toInt(keptY);
    const typename L::Mask inside = (local.z > 0.0F) & (x == keptX) & (y == keptY);
    return {L::toFloat(column), L::toFloat(row), row * width + column, inside};
  }
};

}  // namespace resurface

// Between resurface.Camera and the library's.
#pragma once

#include "python/native/bindings.h"
#include "resurface/sfm.h"

namespace resurface::python {

// The arguments of resurface.Camera after its name: width, height, lens, matrix, distortion, rotation and centre.
using CameraFields = std::tuple<int, int, std::string, Array<double>, Array<double>, Array<double>, Array<double>>;

inline CameraFields fieldsOf(const Camera& camera) {
  const auto& [width, height, fx, fy, cx, cy, distortion] = camera.intrinsics;
  const auto& [k1, k2, p1, p2, k3, k4, k5, k6, fisheye, spherical] = distortion;
  const auto arrayOf = [](const Mat3d& rows) { return adopt<double>(std::vector{rows.x, rows.y, rows.z}); };
  const Vec3d& centre = camera.pose.centre;
  return {width,
          height,
          spherical ? "spherical" : (fisheye ? "fisheye" : "ordinary"),
          arrayOf(camera.intrinsics.matrix()),
          adopt<double>(std::vector{k1, k2, p1, p2, k3, k4, k5, k6}),
          arrayOf(camera.pose.rotation),
          adopt<double>(std::vector{centre.x, centre.y, centre.z})};
}

inline Distortion distortionOf(const std::string& lens, const std::array<double, 8>& coefficients) {
  const auto [k1, k2, p1, p2, k3, k4, k5, k6] = coefficients;
  return {k1, k2, p1, p2, k3, k4, k5, k6, lens == "fisheye", lens == "spherical"};
}

inline Camera cameraOf(const CameraFields& fields) {
  const auto& [width, height, lens, matrix, coefficients, rotation, centre] = fields;
  const Mat3d& k = itemsOf<Mat3d>(matrix)[0];
  return {
      {width, height, k.x.x, k.y.y, k.x.z, k.y.z, distortionOf(lens, itemsOf<std::array<double, 8>>(coefficients)[0])},
      {itemsOf<Mat3d>(rotation)[0], itemsOf<Vec3d>(centre)[0]}};
}

}  // namespace resurface::python

// Clouds on surfaces whose distance has a formula.
#pragma once

#include "geometry/point_cloud.h"
#include "tests/support.h"

namespace resurface {

// A torus about z, with radii 1 and 0.4.
inline double distanceToTorus(const Vec3f& point) {
  return std::hypot(std::hypot(point.x, point.y) - 1, point.z) - 0.4;
}

inline Vec3f torusNormal(const Vec3f& point) { return normalized(point - normalized(Vec3f{point.x, point.y, 0})); }

// Points `spacingAt(x)` apart, moved along their normals by `noise` spacings.
template <class Spacing>
std::vector<Point> torusCloud(const Spacing& spacingAt, double noise) {
  std::vector<Point> points;
  Random random(1);
  for (double around = 0; around < 2 * kPi;) {
    const auto [sinAround, cosAround] = sineCosine(around);
    const double spacing = spacingAt(cosAround);
    const auto steps = static_cast<int>(2 * kPi * 0.4 / spacing);
    for (int step = 0; step < steps; ++step) {
      const auto [sinTube, cosTube] = sineCosine(2 * kPi * step / steps);
      const Vec3d normal{cosAround * cosTube, sinAround * cosTube, sinTube};
      const Vec3d position = Vec3d{cosAround, sinAround, 0} + normal * (0.4 + gaussian(random) * noise * spacing);
      points.push_back({position.as<float>(),
                        normalized(normal + randomVector(random, noise)).as<float>(),
                        static_cast<float>(spacing),
                        static_cast<float>(spacing * spacing * (1 + 0.4 * cosTube) / 1.4),
                        {200, 100, 50, 255}});
    }
    around += spacing / 1.4;
  }
  return points;
}

}  // namespace resurface

// Clouds on surfaces whose distance has a formula, and what to measure of their meshes.
#pragma once

#include <map>

#include "geometry/model/mesh.h"
#include "geometry/model/point_cloud.h"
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

// On the faces of the cube from -1 to 1.
inline std::vector<Vec3d> cubePoints(Random& random, int count, double noise) {
  std::vector<Vec3d> points;
  for (int i = 0; i < count; ++i) {
    Vec3d point{random.uniform(-1, 1), random.uniform(-1, 1), i % 2 == 0 ? -1.0 : 1.0};
    for (int turn = 0; turn < i % 3; ++turn) point = {point.y, point.z, point.x};
    points.push_back(point + Vec3d{gaussian(random), gaussian(random), gaussian(random)} * noise);
  }
  return points;
}

inline double distanceToCubeEdge(const Vec3d& point) {
  std::array gaps{magnitude(magnitude(point.x) - 1), magnitude(magnitude(point.y) - 1),
                  magnitude(magnitude(point.z) - 1)};
  std::ranges::sort(gaps);
  return std::hypot(gaps[0], gaps[1]);
}

struct Topology {
  int openEdges = 0;
  int nonManifoldEdges = 0;  // run along twice in one direction
  int unbalancedEdges = 0;   // run along more often one way than the other
  int64_t eulerCharacteristic = 0;
};

inline Topology topologyOf(size_t vertexCount, const std::vector<Face>& faces) {
  std::map<std::pair<uint32_t, uint32_t>, std::array<int, 2>> runs;
  for (const Face& face : faces) {
    for (int corner = 0; corner < 3; ++corner) {
      const uint32_t from = face[corner];
      const uint32_t to = face[(corner + 1) % 3];
      ++runs[std::minmax(from, to)][from < to ? 0 : 1];
    }
  }
  Topology topology;
  for (const auto& [edge, counts] : runs) {
    topology.openEdges += counts[0] + counts[1] == 1;
    topology.nonManifoldEdges += counts[0] > 1 || counts[1] > 1;
    topology.unbalancedEdges += counts[0] != counts[1];
  }
  topology.eulerCharacteristic = static_cast<int64_t>(vertexCount) - std::ssize(runs) + std::ssize(faces);
  return topology;
}

}  // namespace resurface

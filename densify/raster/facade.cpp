#include "densify/raster/facade.h"

namespace resurface {

// Mean shift on the faces' normals, weighted by area, from the mean of all through ever narrower cones.
std::optional<Vec3d> mainWallNormal(const HostMesh& mesh, const Vec3d& up) {
  Vec3d normal{};
  for (const double minCosine : {-1.0, 0.5, 0.7, 0.85, 0.95, 0.95, 0.95}) {
    Vec3d sum{};
    for (size_t face = 0; face < mesh.faces.size(); ++face) {
      const auto [a, b, c] = mesh.cornersOf(face);
      const Vec3d area = cross(b - a, c - a).as<double>();
      const double size = norm(area);
      if (magnitude(dot(area, up)) < size / 2 && dot(area, normal) >= minCosine * size) sum += area;
    }
    if (norm(sum) > 0) normal = normalized(sum - up * dot(sum, up));
  }
  return norm(normal) > 0 ? std::optional(normal) : std::nullopt;
}

}  // namespace resurface

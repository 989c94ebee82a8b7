#include "densify/surface/unseen.h"

#include <atomic>

#include "densify/texture/normals.h"
#include "densify/texture/raster.h"
#include "gpu/launch/tasks.h"

namespace resurface {

UnseenSurface findUnseenSurface(const HostMesh& mesh, std::span<const Pinhole> cameras, float floor) {
  constexpr float kMinCosine = 0.17F;
  std::vector<std::atomic<bool>> isSeen(mesh.faces.size());
  gpu::forEachTask(cameras.size(), [&](size_t view) {
    const Pinhole& camera = cameras[view];
    const Image<float> nearest = ProjectedMesh(mesh, camera).inverseDepths();
    for (size_t face = 0; face < mesh.faces.size(); ++face) {
      if (isSeen[face]) continue;
      const Vec3f centre = mesh.centreOf(face);
      const float cosine = dot(normalized(areaNormalOf(mesh.cornersOf(face))), normalized(camera.centre - centre));
      const Vec3f local = camera.toCamera(centre);
      const auto pixel = camera.nearestPixel<gpu::OneLane>(local);
      if (cosine < kMinCosine || !pixel.inside) continue;
      // A slanted face's depth changes within the pixel.
      if (nearest.pixels.data()[pixel.index] * local.z * (1 - 1.5F / (camera.fx * cosine)) <= 1) isSeen[face] = true;
    }
  });
  double all = 0;
  UnseenSurface unseen;
  for (size_t face = 0; face < mesh.faces.size(); ++face) {
    const Vec3d normal = areaNormalOf(mesh.cornersOf(face)).as<double>();
    if (mesh.centreOf(face).z <= floor) continue;
    all += norm(normal);
    if (!isSeen[face]) unseen = {unseen.share + norm(normal), unseen.direction + normal};
  }
  return unseen.share > 0 ? UnseenSurface{unseen.share / all, unseen.direction / unseen.share} : unseen;
}

}  // namespace resurface

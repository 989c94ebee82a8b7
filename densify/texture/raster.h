// A z-buffer rasteriser, on one thread of the host.
#pragma once

#include <algorithm>

#include "densify/texture/raster_math.h"

namespace resurface {

// A mesh as one camera sees it. The mesh must outlive this.
class ProjectedMesh {
 public:
  ProjectedMesh(const HostMesh& mesh, const Pinhole& camera);

  // Returns nothing if a corner is behind the camera, or the face is wholly beside the frame.
  [[nodiscard]] std::optional<ProjectedFace> face(size_t index) const;

  // Returns the z-buffer: the inverse depth of the nearest face at each pixel, or 0 where there is none.
  [[nodiscard]] Image<float> inverseDepths() const;
  // Draws into one that may hold other meshes.
  void drawInverseDepths(const ImageView<float>& view) const;

 private:
  const HostMesh& mesh_;
  Pinhole camera_;
  std::vector<Vec3f> vertices_;  // x, y and inverse depth
};

// Alpha is 0 where no face is.
Image<Rgba> renderMesh(const HostMesh& mesh, const Pinhole& camera);
Image<Rgba> renderMesh(const TexturedMesh& parts, const Pinhole& camera);

}  // namespace resurface

// The adjacency from vertices to faces, in compressed sparse rows.
#pragma once

#include "densify/surface/cleanup_math.h"
#include "gpu/primitives/primitives.h"

namespace resurface {

// The corners at each vertex of a mesh, which must outlive this.
class CornerLists {
 public:
  explicit CornerLists(const Mesh& mesh)
      : faces_(mesh.faces.data()), firsts_(Buffer<uint32_t>::zeros(mesh.vertices.device(), mesh.vertices.size() + 1)) {
    const Device device = firsts_.device();
    gpu::forEach(device, mesh.faces.size(), kernels::CountCorners{faces_, firsts_.data()});
    corners_ = Buffer<uint32_t>(device, gpu::exclusiveSum(firsts_));
    Buffer<uint32_t> cursors = firsts_.copyTo(device);
    gpu::forEach(device, mesh.faces.size(), kernels::ListCorners{faces_, cursors.data(), corners_.data()});
  }

  [[nodiscard]] kernels::CornersAtVertices view() const { return {faces_, firsts_.data(), corners_.data()}; }

 private:
  const Face* faces_;
  Buffer<uint32_t> firsts_;
  Buffer<uint32_t> corners_;
};

}  // namespace resurface

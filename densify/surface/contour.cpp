#include "densify/surface/contour.h"

#include "densify/surface/contour_math.h"
#include "densify/surface/creases_math.h"
#include "gpu/primitives/primitives.h"

namespace resurface {

Contour extractContour(const Octree& tree, const CellVotes& voted, const Buffer<uint8_t>& inside,
                       float widestSupportedCell, bool sharpen) {
  const Device device = tree.device();
  const size_t cellCount = tree.cellCount();
  Buffer<uint8_t> crossings(device, cellCount);
  Buffer<uint32_t> firstVertices(device, cellCount);
  gpu::forEach(device, cellCount,
               kernels::FindCrossings{tree.view(), inside.data(), crossings.data(), firstVertices.data()});
  const uint32_t vertexCount = gpu::exclusiveSum(firstVertices);
  Contour contour{{{device, vertexCount}, {device, 0}}, {device, vertexCount}};
  gpu::forEach(
      device, cellCount,
      kernels::PlaceVertices{tree.view(), inside.data(), voted.votes.data(), crossings.data(), firstVertices.data(),
                             widestSupportedCell, contour.mesh.vertices.data(), contour.supported.data()});
  if (sharpen) {
    gpu::forEach(device, cellCount,
                 kernels::SharpenCreases{tree.view(),
                                         {voted.tokensBefore.data(), voted.tokens.data()},
                                         crossings.data(),
                                         firstVertices.data(),
                                         contour.mesh.vertices.data()});
  }

  const Buffer<CubeCase> cases = upload(device, cubeCases());
  auto firstFaces = Buffer<uint32_t>::zeros(device, cellCount + 1);
  kernels::MarchDualCubes march{tree.view(),  inside.data(),     crossings.data(), firstVertices.data(),
                                cases.data(), firstFaces.data(), nullptr};
  gpu::forEach(device, cellCount, march);
  contour.mesh.faces = Buffer<Face>(device, gpu::exclusiveSum(firstFaces));
  march.faces = contour.mesh.faces.data();
  if (march.faces != nullptr) gpu::forEach(device, cellCount, march);
  return contour;
}

}  // namespace resurface

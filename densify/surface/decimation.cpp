#include "densify/surface/decimation.h"

#include "densify/surface/corner_lists.h"
#include "densify/surface/decimation_math.h"

namespace resurface {
namespace {

void renumberCorners(const Buffer<uint32_t>& numbers, Buffer<Face>& faces) {
  Buffer<uint32_t> flags(faces.device(), faces.size());
  gpu::forEach(faces.device(), faces.size(), kernels::RenumberCorners{numbers.data(), faces.data(), flags.data()});
  faces = gpu::gather(faces, gpu::indicesOf(std::move(flags)));
}

}  // namespace

Buffer<uint32_t> mergeFlatFaces(Mesh& mesh, float flatness) {
  // Each removes a seventh of a flat mesh. More would leave faces too large for one photo to paint.
  constexpr uint32_t kRounds = 14;
  const Device device = mesh.vertices.device();
  const size_t count = mesh.vertices.size();
  Buffer<kernels::VertexState> states(device, count);
  Buffer<uint8_t> isInterior(device, count);
  Buffer<float> tolerances(device, count);
  gpu::forEach(device, count,
               kernels::PrepareCollapses{CornerLists(mesh).view(), mesh.vertices.data(), flatness, states.data(),
                                         isInterior.data(), tolerances.data()});
  Buffer<uint32_t> chosen(device, count);
  Buffer<uint8_t> isStuck(device, count);
  Buffer<uint32_t> numbers(device, count);
  for (uint32_t round = 0; round < kRounds && flatness > 0; ++round) {
    const CornerLists corners(mesh);
    gpu::forEach(device, count,
                 kernels::ChooseCollapses{corners.view(), mesh.vertices.data(), states.data(), isInterior.data(),
                                          tolerances.data(), mixBits(round), chosen.data(), isStuck.data()});
    gpu::forEach(
        device, count,
        kernels::ConfirmCollapses{corners.view(), chosen.data(), isStuck.data(), numbers.data(), states.data()});
    renumberCorners(numbers, mesh.faces);
  }
  gpu::forEach(device, count, kernels::FlagRemainingVertices{states.data(), numbers.data()});
  mesh.vertices = gpu::gather(mesh.vertices, gpu::indicesOf(numbers.copyTo(device)));
  gpu::exclusiveSum(numbers);
  renumberCorners(numbers, mesh.faces);
  return numbers;
}

}  // namespace resurface

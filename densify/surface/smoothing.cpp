#include "densify/surface/smoothing.h"

#include "densify/surface/corner_lists.h"
#include "densify/surface/smoothing_math.h"

namespace resurface {

Buffer<Vertex> smoothedVertices(const Mesh& mesh, int rounds) {
  // Each step reaches one more ring of vertices. More steps smooth wider, but make a tile depend on more of its margin.
  constexpr int kRelaxingSteps = 20;
  constexpr int kStepsPerRound = 2;
  const Device device = mesh.vertices.device();
  const size_t count = mesh.vertices.size();
  const CornerLists corners(mesh);
  Buffer<kernels::FanEdge> edges(device, 3 * mesh.faces.size());
  Buffer<kernels::FanEdge> boundaries(device, count);
  Buffer<Vec3f> positions(device, count);
  Buffer<uint32_t> isUnsupported(device, count);
  gpu::forEach(device, count,
               kernels::ListNeighbours{corners.view(), mesh.vertices.data(), edges.data(), boundaries.data(),
                                       positions.data(), isUnsupported.data()});
  const kernels::Fans fans{corners.view().firsts, edges.data(), boundaries.data()};

  // Each step reads one buffer and writes the other, so that the order of vertices cannot matter.
  Buffer<Vec3f> next = positions.copyTo(device);
  const Buffer<uint32_t> unsupported = gpu::indicesOf(std::move(isUnsupported));
  for (int step = 0; step < kRelaxingSteps && rounds > 0; ++step) {
    gpu::forEach(device, unsupported.size(),
                 kernels::RelaxUnsupported{fans, unsupported.data(), positions.data(), next.data()});
    std::swap(positions, next);
  }
  Buffer<Vec3f> normals(device, count);
  for (int round = 0; round < rounds; ++round) {
    gpu::forEach(device, count, kernels::FindVertexNormals{fans, positions.data(), normals.data()});
    for (int step = 0; step < kStepsPerRound; ++step) {
      gpu::forEach(device, count, kernels::FilterNormals{fans, normals.data(), next.data()});
      std::swap(normals, next);
    }
    for (int step = 0; step < kStepsPerRound; ++step) {
      gpu::forEach(device, count, kernels::FitVertices{fans, normals.data(), positions.data(), next.data()});
      std::swap(positions, next);
    }
  }
  Buffer<Vertex> vertices = mesh.vertices.copyTo(device);
  gpu::forEach(device, count, kernels::CopyPositions{positions.data(), vertices.data()});
  return vertices;
}

}  // namespace resurface

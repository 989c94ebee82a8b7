#include "densify/surface/cleanup.h"

#include "densify/surface/cleanup_math.h"
#include "densify/surface/corner_lists.h"
#include "gpu/primitives/primitives.h"

namespace resurface {
namespace {

// Marks the vertices that belong to a connected set of `large` or more.
Buffer<uint8_t> markLargeSets(const Mesh& mesh, const Buffer<uint8_t>& excluded, uint32_t large, const Box& tile = {}) {
  const Device device = mesh.vertices.device();
  const size_t vertexCount = mesh.vertices.size();
  Buffer<uint32_t> parents(device, vertexCount);
  const gpu::UnionFind sets{parents.data()};
  gpu::forEach(device, vertexCount, gpu::WriteIndex{parents.data()});
  gpu::forEach(device, mesh.faces.size(), kernels::JoinAlongEdges{mesh.faces.data(), excluded.data(), sets});
  auto sizes = Buffer<uint32_t>::zeros(device, vertexCount);
  gpu::forEach(device, vertexCount, kernels::CountMembers{sets, large, mesh.vertices.data(), tile, sizes.data()});
  Buffer<uint8_t> marks(device, vertexCount);
  gpu::forEach(device, vertexCount, kernels::MarkLargeSets{sets, large, sizes.data(), marks.data()});
  return marks;
}

void keepFacesMarked(Mesh& mesh, const Buffer<uint8_t>& marks, uint8_t wanted) {
  Buffer<uint32_t> flags(marks.device(), mesh.faces.size());
  gpu::forEach(flags.device(), flags.size(),
               kernels::FlagFacesMarked{mesh.faces.data(), marks.data(), wanted, flags.data()});
  mesh.faces = gpu::gather(mesh.faces, gpu::indicesOf(std::move(flags)));
}

}  // namespace

void trimUnsupported(Mesh& mesh, const Buffer<uint8_t>& supported, uint32_t openArea) {
  // A supported vertex is a set of one, so it is never marked.
  keepFacesMarked(mesh, markLargeSets(mesh, supported, greater(openArea, 2U)), 0);
}

void trimUnwanted(Mesh& mesh, const Buffer<uint8_t>& supported, const HeldSights& sights, const Region& region) {
  Buffer<uint8_t> wanted(supported.device(), supported.size());
  gpu::forEach(wanted.device(), wanted.size(),
               kernels::MarkWanted{mesh.vertices.data(), supported.data(), region, sights.views(), sights.count(),
                                   wanted.data()});
  keepFacesMarked(mesh, wanted, 1);
}

void dropSmallPieces(Mesh& mesh, uint32_t minVertices, const Box& tile) {
  const auto none = Buffer<uint8_t>::zeros(mesh.vertices.device(), mesh.vertices.size());
  keepFacesMarked(mesh, markLargeSets(mesh, none, minVertices, tile), 1);
}

void makeManifold(Mesh& mesh) {
  const Device device = mesh.vertices.device();
  Buffer<uint32_t> flags(device, mesh.faces.size());
  gpu::forEach(device, flags.size(), kernels::FlagManifoldFaces{CornerLists(mesh).view(), flags.data()});
  mesh.faces = gpu::gather(mesh.faces, gpu::indicesOf(std::move(flags)));

  Buffer<uint32_t> fanOfCorner(device, 3 * mesh.faces.size());
  Buffer<uint32_t> fansBefore(device, fanOfCorner.size());
  gpu::forEach(device, mesh.vertices.size(),
               kernels::FindFans{CornerLists(mesh).view(), fanOfCorner.data(), fansBefore.data()});
  Buffer<Vertex> vertices(device, gpu::exclusiveSum(fansBefore));
  gpu::forEach(device, fanOfCorner.size(),
               kernels::GiveEachFanAVertex{mesh.vertices.data(), fanOfCorner.data(), fansBefore.data(),
                                           mesh.faces.data(), vertices.data()});
  mesh.vertices = std::move(vertices);
}

}  // namespace resurface

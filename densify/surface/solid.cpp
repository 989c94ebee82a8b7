#include "densify/surface/solid.h"

#include <algorithm>
#include <set>

#include "densify/surface/cleanup.h"
#include "densify/surface/holes.h"
#include "geometry/disjoint_sets.h"

namespace resurface {
namespace {

DisjointSets piecesOf(size_t vertexCount, const std::vector<Face>& faces) {
  DisjointSets pieces(vertexCount);
  for (const Face& face : faces) {
    pieces.join(face[0], face[1]);
    pieces.join(face[0], face[2]);
  }
  return pieces;
}

// A hollow's wall faces inward, so its signed volume is negative.
void dropHollows(const std::vector<Vertex>& vertices, std::vector<Face>& faces, double minShare) {
  DisjointSets pieces = piecesOf(vertices.size(), faces);
  std::vector<double> volumes(vertices.size());
  for (const Face& face : faces) {
    const uint32_t root = pieces.rootOf(face[0]);
    const auto corner = [&](int k) { return (vertices[face[k]].position - vertices[root].position).as<double>(); };
    volumes[root] += dot(corner(0), cross(corner(1), corner(2)));
  }
  const double minimum = volumes.empty() ? 0 : minShare * greater(std::ranges::max(volumes), 0.0);
  std::erase_if(faces, [&](const Face& face) { return volumes[pieces.rootOf(face[0])] <= minimum; });
}

}  // namespace

Box roomForSolid(const OrderedCloud& cloud, const Region& region) {
  const Vec3f extent = cloud.bounds.high - cloud.bounds.low;
  const Vec3f margin = Vec3f{1, 1, 1} * (0.02F * std::max({extent.x, extent.y, extent.z}));
  return {region.box.nearestTo(cloud.bounds.low - margin), region.box.nearestTo(cloud.bounds.high + margin)};
}

void makeSolid(Mesh& mesh, const Box& room, double minShare) {
  makeManifold(mesh);
  closeAllBoundaries(mesh);
  std::vector<Vertex> vertices = mesh.vertices.download();
  std::vector<Face> faces = mesh.faces.download();
  for (Vertex& vertex : vertices) vertex.position = room.nearestTo(vertex.position);
  dropHollows(vertices, faces, minShare);
  mesh = {upload(mesh.vertices.device(), vertices), upload(mesh.vertices.device(), faces)};
  makeManifold(mesh);
}

size_t countPieces(const HostMesh& mesh) {
  DisjointSets pieces = piecesOf(mesh.vertices.size(), mesh.faces);
  std::set<uint32_t> roots;
  for (const Face& face : mesh.faces) roots.insert(pieces.rootOf(face[0]));
  return roots.size();
}

}  // namespace resurface

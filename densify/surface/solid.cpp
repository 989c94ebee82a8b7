#include "densify/surface/solid.h"

#include <algorithm>

#include "densify/surface/cleanup.h"
#include "densify/surface/holes.h"
#include "geometry/disjoint_sets.h"

namespace resurface {
namespace {

// A hollow's wall faces inward, so its signed volume is negative.
void dropHollows(const std::vector<Vertex>& vertices, std::vector<Face>& faces) {
  DisjointSets pieces(vertices.size());
  for (const Face& face : faces) {
    pieces.join(face[0], face[1]);
    pieces.join(face[0], face[2]);
  }
  std::vector<double> volumes(vertices.size());
  for (const Face& face : faces) {
    const uint32_t root = pieces.rootOf(face[0]);
    const auto corner = [&](int k) { return (vertices[face[k]].position - vertices[root].position).as<double>(); };
    volumes[root] += dot(corner(0), cross(corner(1), corner(2)));
  }
  std::erase_if(faces, [&](const Face& face) { return volumes[pieces.rootOf(face[0])] <= 0; });
}

}  // namespace

Box roomForSolid(const OrderedCloud& cloud, const Box& region) {
  const Vec3f extent = cloud.bounds.high - cloud.bounds.low;
  const Vec3f margin = Vec3f{1, 1, 1} * (0.02F * std::max({extent.x, extent.y, extent.z}));
  return {region.nearestTo(cloud.bounds.low - margin), region.nearestTo(cloud.bounds.high + margin)};
}

void makeSolid(Mesh& mesh, const Box& room) {
  makeManifold(mesh);
  closeAllRims(mesh);
  std::vector<Vertex> vertices = mesh.vertices.download();
  std::vector<Face> faces = mesh.faces.download();
  for (Vertex& vertex : vertices) vertex.position = room.nearestTo(vertex.position);
  dropHollows(vertices, faces);
  mesh = {upload(mesh.vertices.device(), vertices), upload(mesh.vertices.device(), faces)};
  makeManifold(mesh);
}

}  // namespace resurface

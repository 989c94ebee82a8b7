#include "densify/surface/solid.h"

#include <algorithm>
#include <map>

#include "densify/surface/cleanup.h"
#include "geometry/disjoint_sets.h"
#include "gpu/primitives.h"

namespace resurface {
namespace {

// In a manifold mesh, one open edge leaves each vertex of a rim. Gives its other end.
std::map<uint32_t, uint32_t> rimsOf(const std::vector<Face>& faces) {
  Buffer<uint64_t> edges(Device::Cpu, 3 * faces.size());
  for (size_t i = 0; i < edges.size(); ++i) {
    const uint64_t from = faces[i / 3][i % 3];
    const uint64_t to = faces[i / 3][(i + 1) % 3];
    edges.data()[i] = (lesser(from, to) << 32U | greater(from, to)) << 1U | (from < to ? 0 : 1);
  }
  gpu::sort(edges);
  std::map<uint32_t, uint32_t> next;
  for (size_t i = 0; i < edges.size(); ++i) {
    const uint64_t edge = edges.data()[i];
    if (i + 1 < edges.size() && edges.data()[i + 1] == (edge ^ 1U)) {
      ++i;
      continue;
    }
    const std::array ends{static_cast<uint32_t>(edge >> 33U), static_cast<uint32_t>(edge >> 1U)};
    next[ends[edge & 1U]] = ends[~edge & 1U];
  }
  return next;
}

void closeRims(std::vector<Vertex>& vertices, std::vector<Face>& faces) {
  for (std::map<uint32_t, uint32_t> next = rimsOf(faces); !next.empty();) {
    const Vertex start = vertices[next.begin()->first];
    Vec3f offsets{};
    float count = 0;
    for (auto edge = next.extract(next.begin()); edge; edge = next.extract(edge.mapped())) {
      faces.push_back({edge.mapped(), edge.key(), static_cast<uint32_t>(vertices.size())});
      offsets += vertices[edge.key()].position - start.position;
      ++count;
    }
    vertices.push_back({start.position + offsets / count, start.colour});
  }
}

// A hollow's wall faces inward, so its volume is negative.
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
  std::vector<Vertex> vertices = mesh.vertices.download();
  std::vector<Face> faces = mesh.faces.download();
  closeRims(vertices, faces);
  for (Vertex& vertex : vertices) vertex.position = room.nearestTo(vertex.position);
  dropHollows(vertices, faces);
  mesh = {upload(mesh.vertices.device(), vertices), upload(mesh.vertices.device(), faces)};
  makeManifold(mesh);
}

}  // namespace resurface

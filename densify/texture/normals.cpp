#include "densify/texture/normals.h"

#include <meshoptimizer.h>

namespace resurface {

std::vector<Vec3f> vertexNormals(const HostMesh& mesh) {
  std::vector<Face> welded = mesh.faces;
  auto* corners = reinterpret_cast<uint32_t*>(welded.data());
  meshopt_generateShadowIndexBuffer(corners, corners, 3 * welded.size(), mesh.vertices.data(), mesh.vertices.size(),
                                    sizeof(Vec3f), sizeof(Vertex));
  std::vector<Vec3d> sums(mesh.vertices.size());
  for (size_t face = 0; face < welded.size(); ++face) {
    for (const uint32_t vertex : welded[face]) sums[vertex] += areaNormalOf(mesh.cornersOf(face)).as<double>();
  }
  // A vertex may have no face, or faces that cancel out; but glTF allows only unit normals.
  std::vector<Vec3f> normals(sums.size(), {0, 0, 1});
  for (size_t corner = 0; corner < 3 * welded.size(); ++corner) {
    const Vec3d& sum = sums[corners[corner]];
    if (norm(sum) > 0) normals[mesh.faces[corner / 3][corner % 3]] = normalized(sum).as<float>();
  }
  return normals;
}

void appendMesh(HostMesh& mesh, const HostMesh& part) {
  const auto first = static_cast<uint32_t>(mesh.vertices.size());
  mesh.vertices.insert(mesh.vertices.end(), part.vertices.begin(), part.vertices.end());
  for (const auto& [a, b, c] : part.faces) mesh.faces.push_back({first + a, first + b, first + c});
}

}  // namespace resurface

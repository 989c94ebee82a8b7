#pragma once

#include <array>

#include "gpu/base/linear.h"
#include "gpu/memory/image.h"

namespace resurface {

struct Vertex {
  Vec3f position;
  Rgba colour;
};

// Counter-clockwise, seen from outside.
using Face = std::array<uint32_t, 3>;

struct Mesh {
  Buffer<Vertex> vertices;
  Buffer<Face> faces;
};

struct HostMesh {
  std::vector<Vertex> vertices;
  std::vector<Face> faces;

  [[nodiscard]] std::array<Vec3f, 3> cornersOf(size_t face) const {
    return {vertices[faces[face][0]].position, vertices[faces[face][1]].position, vertices[faces[face][2]].position};
  }
  [[nodiscard]] Vec3f centreOf(size_t face) const {
    const auto [a, b, c] = cornersOf(face);
    return (a + b + c) / 3;
  }
};

inline size_t weightOf(const HostMesh& mesh) {
  return mesh.vertices.capacity() * sizeof(Vertex) + mesh.faces.capacity() * sizeof(Face);
}

inline HostMesh download(const Mesh& mesh) { return {mesh.vertices.download(), mesh.faces.download()}; }

// The faces that share one atlas.
struct TexturedPart {
  HostMesh mesh;
  std::vector<Vec2f> uvs;  // per vertex: (0, 0) is the atlas's top-left corner, and (1, 1) its bottom-right one
  Image<Rgb> atlas;        // on the host
};

using TexturedMesh = std::vector<TexturedPart>;

}  // namespace resurface

#pragma once

#include "geometry/model/mesh.h"

namespace resurface {

// As long as twice the face's area.
inline Vec3f areaNormalOf(const std::array<Vec3f, 3>& corners) {
  return cross(corners[1] - corners[0], corners[2] - corners[0]);
}

// Unit normals, weighted by area. Vertices at the same position share theirs, so a texture's seams do not show.
std::vector<Vec3f> vertexNormals(const HostMesh& mesh);

// Adds the vertices and faces of `part` after those of `mesh`.
void appendMesh(HostMesh& mesh, const HostMesh& part);

}  // namespace resurface

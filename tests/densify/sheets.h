#pragma once

#include <functional>

#include "geometry/model/mesh.h"

namespace resurface {

// A grid of faces. vertexAt takes two numbers from 0 to 1.
inline HostMesh sheetOf(uint32_t columns, uint32_t rows, const std::function<Vertex(double, double)>& vertexAt) {
  HostMesh mesh;
  for (uint32_t row = 0; row <= rows; ++row) {
    for (uint32_t column = 0; column <= columns; ++column) {
      const uint32_t own = mesh.vertices.size();
      mesh.vertices.push_back(vertexAt(1.0 * column / columns, 1.0 * row / rows));
      if (row == rows || column == columns) continue;
      mesh.faces.push_back({own, own + 1, own + columns + 2});
      mesh.faces.push_back({own, own + columns + 2, own + columns + 1});
    }
  }
  return mesh;
}

}  // namespace resurface

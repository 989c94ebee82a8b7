#pragma once

#include <array>

#include "gpu/image.h"
#include "gpu/linear.h"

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

}  // namespace resurface

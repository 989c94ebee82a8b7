// The case table of marching cubes (Lorensen and Cline 1987): the triangles for each choice of inside corners.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace resurface {

// Corner c lies at (c & 1, c >> 1 & 1, c >> 2). An edge is 8 * axis + its lower corner.
struct CubeCase {
  uint8_t triangleCount = 0;
  std::array<std::array<uint8_t, 3>, 5> edges{};
};

// 256 cases; bit c of the index says that corner c is inside. Neighbouring cubes agree on their shared face,
// so the surface has no cracks.
const std::vector<CubeCase>& cubeCases();

}  // namespace resurface

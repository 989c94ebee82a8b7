#include "densify/surface/cube_cases.h"

#include <algorithm>
#include <bit>
#include <map>

namespace resurface {
namespace {

using Loop = std::vector<uint8_t>;

uint8_t edgeBetween(unsigned a, unsigned b) { return 8 * std::countr_zero(a ^ b) + (a & b); }

bool shareFace(uint8_t a, uint8_t b) {
  for (int axis = 0; axis < 3; ++axis) {
    if (axis != a / 8 && axis != b / 8 && (a >> axis & 1) == (b >> axis & 1)) return true;
  }
  return false;
}

// Round each face, counter-clockwise from outside, the surface leads from an edge where the inside begins to the
// next where it ends. That parts two inside corners on a diagonal, whichever cube the face is seen from.
std::map<uint8_t, uint8_t> segmentsOf(unsigned insideCorners) {
  std::map<uint8_t, uint8_t> segments;
  for (unsigned face = 0; face < 6; ++face) {
    const unsigned base = (face % 2) << (face / 2);
    unsigned u = 1U << ((face / 2 + 1) % 3);
    unsigned v = 1U << ((face / 2 + 2) % 3);
    if (face % 2 == 0) std::swap(u, v);
    const std::array corners{base, base | u, base | u | v, base | v};
    const auto isInside = [&](int i) { return (insideCorners >> corners[i % 4] & 1U) != 0; };
    for (int begin = 0; begin < 4; ++begin) {
      if (isInside(begin) || !isInside(begin + 1)) continue;
      int end = begin + 1;
      while (isInside(end + 1)) ++end;
      segments[edgeBetween(corners[begin], corners[(begin + 1) % 4])] =
          edgeBetween(corners[end % 4], corners[(end + 1) % 4]);
    }
  }
  return segments;
}

// A diagonal that lay in a face could also be chosen by the cube beyond it, and would then have four triangles.
void addFan(Loop loop, CubeCase& result) {
  const auto hasDiagonalInFace = [&] {
    return std::any_of(loop.begin() + 2, loop.end() - 1, [&](uint8_t edge) { return shareFace(loop[0], edge); });
  };
  for (size_t rotation = 0; rotation < loop.size() && hasDiagonalInFace(); ++rotation)
    std::rotate(loop.begin(), loop.begin() + 1, loop.end());
  for (size_t i = 2; i < loop.size(); ++i) result.edges.at(result.triangleCount++) = {loop[0], loop[i - 1], loop[i]};
}

CubeCase caseOf(unsigned insideCorners) {
  CubeCase result;
  std::map<uint8_t, uint8_t> segments = segmentsOf(insideCorners);
  while (!segments.empty()) {
    Loop loop;
    for (uint8_t edge = segments.begin()->first; segments.contains(edge); edge = segments.extract(edge).mapped()) {
      loop.push_back(edge);
    }
    addFan(loop, result);
  }
  return result;
}

}  // namespace

const std::vector<CubeCase>& cubeCases() {
  static const std::vector<CubeCase> kCases = [] {
    std::vector<CubeCase> cases(256);
    for (unsigned corners = 0; corners < cases.size(); ++corners) cases[corners] = caseOf(corners);
    return cases;
  }();
  return kCases;
}

}  // namespace resurface

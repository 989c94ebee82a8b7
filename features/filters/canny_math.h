// The per-pixel arithmetic of the Canny edge detector. at(dx, dy) is always a neighbour of the pixel in hand. Nothing
// branches, so that the CPU's loops vectorise.
#pragma once

#include "gpu/memory/image.h"

namespace resurface::kernels {

inline constexpr uint8_t kWeakEdge = 1;
inline constexpr uint8_t kEdge = 255;

template <class At>
RS_SHARED uint8_t smoothByTable(const At& at) {
  const auto row = [&](int dy, int outer, int inner, int middle) {
    return outer * (at(-2, dy) + at(2, dy)) + inner * (at(-1, dy) + at(1, dy)) + middle * at(0, dy);
  };
  const auto sum = static_cast<uint16_t>(row(-2, 2, 4, 5) + row(-1, 4, 9, 12) + row(0, 5, 12, 15) + row(1, 4, 9, 12) +
                                         row(2, 2, 4, 5) + 79);
  return sum / uint16_t{159};
}

// Returns the gradient's squared magnitude times 4, plus its direction: 0 across, 1 down, 2 and 3 the two diagonals.
template <class At>
RS_SHARED int32_t sobelGradient(const At& at) {
  const auto falling = static_cast<int16_t>(at(1, 1) - at(-1, -1));
  const auto rising = static_cast<int16_t>(at(1, -1) - at(-1, 1));
  const auto dx = static_cast<int16_t>(falling + rising + 2 * (at(1, 0) - at(-1, 0)));
  const auto dy = static_cast<int16_t>(falling - rising + 2 * (at(0, 1) - at(0, -1)));
  // Within 22.5 degrees of an axis, the cosine of the doubled angle exceeds its sine.
  const int32_t cosine = dx * dx - dy * dy;
  const int32_t sine = 2 * dx * dy;
  const int32_t direction = magnitude(cosine) > magnitude(sine) ? (cosine < 0 ? 1 : 0) : (sine < 0 ? 3 : 2);
  return (dx * dx + dy * dy) * 4 + direction;
}

struct CannyJob {
  ImageView<const uint8_t> grey;
  bool smooth;
  int32_t lowSquared, highSquared;
  ImageView<uint8_t> edges;

  // Non-maximum suppression and the double threshold. `at` gives sobelGradient's values, which are 0 outside the image.
  template <class At>
  [[nodiscard]] RS_SHARED uint8_t classify(const At& at) const {
    const int32_t direction = at(0, 0) & 3;
    const auto pick = [&](int32_t across, int32_t down, int32_t falling, int32_t rising) {
      return (direction < 2 ? (direction == 0 ? across : down) : (direction == 2 ? falling : rising)) >> 2;
    };
    const int32_t before = pick(at(-1, 0), at(0, -1), at(-1, -1), at(1, -1));
    const int32_t after = pick(at(1, 0), at(0, 1), at(1, 1), at(-1, 1));
    const int32_t strength = at(0, 0) >> 2;
    const int32_t limit = greater(greater(before, after - (direction < 2 ? 1 : 0)), lowSquared);
    return strength > limit ? (strength > highSquared ? kEdge : kWeakEdge) : 0;
  }
};

// Classifies the rows [firstRow, endRow).
template <InstructionSet Set>
void classifyEdgeRows(const CannyJob& job, int firstRow, int endRow);

// Runs the classification and the hysteresis.
void cannyOnCuda(const CannyJob& job);

}  // namespace resurface::kernels

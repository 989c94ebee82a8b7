// The kernel that marks background pixels and clears their depths.
#pragma once

#include "densify/depth/weak_texture_math.h"

namespace resurface::kernels {

// A pixel is background if it has the colour of a background cell nearby. On an outline it need only be nearer to that
// colour than to the subject's, so the cut falls in the middle of a blurred edge.
struct ClearBackground {
  static constexpr int kReach = 3;  // cells; an edge keeps about two from counting as plain
  // This is an L1 distance in RGB. A higher one eats into the subject; a lower one misses noisy background.
  static constexpr int kColourLimit = 15;

  ImageView<const Rgba> colour;
  int side;
  ImageView<const CoarseCell> cells;
  ImageView<const int32_t> nearest;  // per cell: the index of the nearest background cell within reach, or -1
  ImageView<DepthPixel> map;

  RS_SHARED void operator()(int x, int y) const {
    const int32_t cell = nearest.clamped(x / side, y / side);
    if (cell < 0 || colour(x, y).a != kUsable) return;
    const Rgba background = cells.pixels[cell].colour;
    const int difference = colourDistance(colour(x, y), background);
    int subject = 0;
    for (int k = 0; k < 9 && difference >= kColourLimit; ++k)
      subject = greater(subject, colourDistance(colour.clamped(x + (k % 3 - 1) * 2, y + (k / 3 - 1) * 2), background));
    if (difference >= kColourLimit && 5 * difference >= 2 * subject) return;
    map(x, y) = {0, packNormalAndCost<gpu::OneLane>({0, 0, -1}, kWorstCost), 0, 0, DepthState::Background};
  }
};

}  // namespace resurface::kernels

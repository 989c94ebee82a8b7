// The kernels that make depth thumbnails, and clear the depths of an outvoted view.
#pragma once

#include "densify/fusion/consensus.h"

namespace resurface::kernels {

struct FindDepthRanges {
  // Only good depths count, since one outlier would widen the range of its whole square. Planes on bare walls do not:
  // each view guesses its own.
  static constexpr float kMaxCost = 0.45F;
  static constexpr float kMaxUncertainty = 0.005F;

  ImageView<const DepthPixel> map;
  int side;
  ImageView<DepthRange> ranges;

  RS_SHARED void operator()(int x, int y) const {
    DepthRange range{INFINITY, 0};
    int count = 0;
    for (int k = 0; k < side * side; ++k) {
      const DepthPixel& pixel = map.clamped(x * side + k % side, y * side + k / side);
      if (pixel.reach == 0 || pixel.state == DepthState::Fattened ||
          unpackCost<gpu::OneLane>(pixel.normalAndCost) > kMaxCost ||
          unpackUncertainty(pixel.uncertainty) > kMaxUncertainty)
        continue;
      range = {lesser(range.nearest, pixel.depth), greater(range.farthest, pixel.depth)};
      ++count;
    }
    ranges(x, y) = 2 * count > side * side ? range : DepthRange{};
  }
};

struct ClearYieldedDepths {
  ImageView<const uint8_t> isKept;  // per square
  int side;
  ImageView<float> depths;

  RS_SHARED void operator()(int x, int y) const {
    if (isKept(x / side, y / side) == 0) depths(x, y) = 0;
  }
};

}  // namespace resurface::kernels

// The kernels of the structure tensor, the Harris response and 3x3 non-maximum suppression.
#pragma once

#include "gpu/launch/lane_rows.h"

namespace resurface::kernels {

struct AddGradientProducts {
  ImageView<const float> channel;
  bool isFirst;
  ImageView<float> xx, xy, yy;

  template <class L>
  RS_SHARED void run(int x, int y) const {
    using Float = typename L::Float;
    const auto at = [&](int dx, int dy) { return gpu::loadClamped<L>(channel, x + dx, y + dy); };
    const Float falling = at(1, 1) - at(-1, -1);
    const Float rising = at(1, -1) - at(-1, 1);
    const Float dx = (falling + rising) * (3.0F / 32) + (at(1, 0) - at(-1, 0)) * (10.0F / 32);
    const Float dy = (falling - rising) * (3.0F / 32) + (at(0, 1) - at(0, -1)) * (10.0F / 32);
    const auto add = [&](const ImageView<float>& sum, Float product) {
      if (!isFirst) product += gpu::loadClamped<L>({sum.pixels, sum.width, sum.height}, x, y);
      gpu::storeInRow<L>(sum, x, y, product);
    };
    add(xx, dx * dx);
    add(xy, dx * dy);
    add(yy, dy * dy);
  }
};

// The response overwrites xx.
struct HarrisResponse {
  ImageView<float> xx;
  ImageView<const float> xy, yy;
  float kappa;

  RS_SHARED void operator()(int x, int y) const {
    xx(x, y) = xx(x, y) * yy(x, y) - square(xy(x, y)) - kappa * square(xx(x, y) + yy(x, y));
  }
};

struct FlagPeaks {
  ImageView<const float> image;
  float threshold;
  ImageView<uint32_t> flags;

  RS_SHARED void operator()(int x, int y) const {
    const float value = image(x, y);
    bool isPeak = value > threshold;
    for (int k = 0; k < 9 && isPeak; ++k) {
      const float* other = &image.clamped(x + k % 3 - 1, y + k / 3 - 1);
      isPeak = other < &image(x, y) ? value > *other : value >= *other;
    }
    flags(x, y) = isPeak ? 1 : 0;
  }
};

}  // namespace resurface::kernels

#include "densify/raster/smoothing.h"

#include <cmath>

#include "gpu/launch/host_loop.h"

namespace resurface {

Image<float> smoothed(const Image<float>& heights) {
  constexpr int kPasses = 8;  // along the two axes in turn
  Image<float> from = heights.copyTo(Device::Cpu);
  Image<float> to(Device::Cpu, heights.width, heights.height);
  for (int pass = 0; pass < kPasses; ++pass) {
    const Vec2<int> step{1 - pass % 2, pass % 2};
    const ImageView<const float> in = from.constView();
    gpu::forEachOnHost(in.height, 16, [&](size_t row) {
      const auto y = static_cast<int>(row);
      for (int x = 0; x < in.width; ++x) {
        const bool isInside = x >= step.x && y >= step.y && x + step.x < in.width && y + step.y < in.height;
        const float bend =
            isInside ? (in(x - step.x, y - step.y) - in(x, y)) + (in(x + step.x, y + step.y) - in(x, y)) : NAN;
        to.view()(x, y) = in(x, y) + (std::isnan(bend) ? 0 : bend / 4);
      }
    });
    std::swap(from, to);
  }
  return from;
}

}  // namespace resurface

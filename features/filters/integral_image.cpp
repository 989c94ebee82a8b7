#include "features/filters/integral_image.h"

#include <algorithm>

namespace resurface {

Image<uint32_t> integralImage(const Image<uint8_t>& grey) {
  Image<uint32_t> integral(grey.device(), grey.width + 1, grey.height + 1);
  const ImageView<const uint8_t> pixels = grey.view();
  const ImageView<uint32_t> sums = integral.view();
  if constexpr (kHasCuda) {
    if (grey.device() == Device::Cuda) {
      kernels::integrateOnCuda(pixels, sums);
      return integral;
    }
  }
  // Both prefix sums in one pass, which is bound by memory: more threads would not help.
  std::fill_n(sums.pixels, sums.width, 0);
  for (int y = 0; y < grey.height; ++y) {
    uint32_t rowSum = 0;
    sums(0, y + 1) = 0;
    for (int x = 0; x < grey.width; ++x) {
      rowSum += pixels(x, y);
      sums(x + 1, y + 1) = sums(x + 1, y) + rowSum;
    }
  }
  return integral;
}

}  // namespace resurface

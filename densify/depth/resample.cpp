#include "densify/depth/resample.h"

#include "densify/depth/resample_math.h"
#include "gpu/launch.h"

namespace resurface {

Intrinsics denseIntrinsics(const Intrinsics& lens, int maxSize) {
  double shrink = greater(static_cast<double>(lens.longerSide()) / maxSize, 1.0);
  if (std::ceil(shrink) < 1.1 * shrink) shrink = std::ceil(shrink);
  const auto shrunk = [&](int side) { return greater(static_cast<int>(std::lround(side / shrink)), 1); };
  Intrinsics dense = lens.resized(shrunk(lens.width), shrunk(lens.height));
  dense.distortion = {};
  return dense;
}

Image<Rgba> undistort(const Image<Rgb>& photo, const Intrinsics& lens, const Intrinsics& target) {
  Image<Rgba> result(photo.device(), target.width, target.height);
  const int taps = (lens.width + 2 * target.width - 1) / (2 * target.width);
  gpu::forEachPixel(photo.device(), target.width, target.height,
                    kernels::Undistort{photo.view(), lens, target, taps, result.view()});
  return result;
}

std::vector<Image<uint16_t>> greyPyramid(const Image<Rgba>& colour, int levels) {
  const Device device = colour.device();
  std::vector<Image<uint16_t>> pyramid;
  for (int level = 0; level < levels; ++level) {
    Image<uint16_t> grey(device, colour.width >> level, colour.height >> level);
    if (level == 0) {
      gpu::forEachPixel(device, grey.width, grey.height, kernels::ToFineGrey{colour.view(), grey.view()});
    } else {
      gpu::forEachPixel(device, grey.width, grey.height,
                        kernels::HalveSmoothly{pyramid.back().constView(), grey.view()});
    }
    pyramid.push_back(std::move(grey));
  }
  return pyramid;
}

Intrinsics atPyramidLevel(const Intrinsics& intrinsics, int level) {
  Intrinsics cropped = intrinsics;
  cropped.width = intrinsics.width >> level << level;
  cropped.height = intrinsics.height >> level << level;
  return cropped.resized(intrinsics.width >> level, intrinsics.height >> level);
}

}  // namespace resurface

#include "densify/depth/resample.h"

#include <algorithm>

#include "densify/depth/resample_math.h"
#include "gpu/launch/launch.h"

namespace resurface {

Intrinsics denseIntrinsics(const Intrinsics& lens, int maxSize) {
  double shrink = greater(static_cast<double>(lens.longerSide()) / maxSize, 1.0);
  if (std::ceil(shrink) < 1.1 * shrink) shrink = std::ceil(shrink);
  const auto shrunk = [&](int side) { return greater(static_cast<int>(std::lround(side / shrink)), 1); };
  Intrinsics dense = lens.resized(shrunk(lens.width), shrunk(lens.height));
  dense.distortion = {};
  return dense;
}

Intrinsics idealIntrinsics(const Intrinsics& lens) {
  constexpr int kSteps = 32;  // samples along each edge of the photo
  const Vec2d last{lens.width - 1.0, lens.height - 1.0};
  // This is half the frame's size on the plane z = 1. A fisheye's boundary may lie near infinity, and a crop's axis
  // near its edge, so the frame is kept between half and all of the photo's size.
  Vec2d halfExtent = last * (1 / lens.focal());
  for (int i = 0; i <= kSteps; ++i) {
    const Vec2d along = last * (1.0 * i / kSteps);
    halfExtent.x = std::min({halfExtent.x, -lens.toPlane({0, along.y}).x, lens.toPlane({last.x, along.y}).x});
    halfExtent.y = std::min({halfExtent.y, -lens.toPlane({along.x, 0}).y, lens.toPlane({along.x, last.y}).y});
  }
  const auto side = [&](double half, int full) {
    return greater(static_cast<int>(2 * half * lens.focal() + 1e-6) + 1, full / 2);
  };
  return Intrinsics::centred(side(halfExtent.x, lens.width), side(halfExtent.y, lens.height), lens.focal());
}

Image<Rgba> undistort(const Image<Rgb>& photo, const Intrinsics& lens, const Intrinsics& target, const PhotoMask& mask,
                      const PhotoWarp& warp) {
  return resampleToView(photo, lens, {target}, mask, warp);
}

Image<Rgba> resampleToView(const Image<Rgb>& photo, const Intrinsics& lens, const PinholeView& view,
                           const PhotoMask& mask, const PhotoWarp& warp) {
  const Intrinsics& target = view.intrinsics;
  Image<Rgba> result(photo.device(), target.width, target.height);
  const int taps = static_cast<int>(std::ceil(lens.fx / (2 * target.fx) - 1e-9));
  const double minCosine = lens.distortion.fisheye ? sineCosine(fieldAngleOf(lens)).cosine : -2;
  const Buffer<Vec2f> shifts = upload(photo.device(), warp.shifts);
  gpu::forEachPixel(photo.device(), target.width, target.height,
                    kernels::Undistort{photo.view(),
                                       mask.view(),
                                       {shifts.data(), lens.width, lens.height},
                                       lens,
                                       target,
                                       view.turn.transposed(),
                                       minCosine,
                                       taps,
                                       result.view()});
  return result;
}

ViewPhoto photoOfView(const Image<Rgb>& photo, const Intrinsics& lens, const PinholeView& view, const PhotoMask& mask,
                      const PhotoWarp& warp) {
  Image<Rgba> colour = resampleToView(photo, lens, view, {}, warp);
  ViewPhoto result{withoutAlpha(colour), {}};
  if (!mask.pixels.empty()) colour = resampleToView(photo, lens, view, mask, warp);
  const std::vector<Rgba> pixels = colour.pixels.download();
  // An ordinary lens's view is chosen so that the photo fills it.
  const auto keeps = [&](Rgba pixel) -> uint8_t {
    return pixel.a == kUsable || (pixel.a == kNotNeeded && !lens.isWide()) ? 255 : 0;
  };
  if (mask.pixels.empty() && std::ranges::all_of(pixels, keeps)) return result;
  result.mask = {Device::Cpu, colour.width, colour.height};
  std::ranges::transform(pixels, result.mask.pixels.data(), keeps);
  return result;
}

Image<Rgb> withoutAlpha(const Image<Rgba>& colour) {
  Image<Rgb> opaque(Device::Cpu, colour.width, colour.height);
  std::ranges::transform(colour.pixels.download(), opaque.pixels.data(), [](Rgba pixel) {
    return Rgb{pixel.r, pixel.g, pixel.b};
  });
  return opaque;
}

void leaveOutRaysPast(const Box& region, const Camera& camera, Image<Rgba>& colour) {
  gpu::forEachPixel(colour.device(), colour.width, colour.height,
                    kernels::LeaveOutRaysPast{region, Pinhole::of(camera), colour.view()});
}

Image<DepthPixel> withScaledDepths(const Image<DepthPixel>& map, float factor) {
  Image<DepthPixel> scaled = map.copyTo(map.device());
  gpu::forEachPixel(map.device(), map.width, map.height, kernels::ScaleDepths{scaled.view(), factor});
  return scaled;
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

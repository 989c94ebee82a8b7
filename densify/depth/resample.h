// Undistorts and shrinks the photos for the dense stages, and builds their grey pyramids.
#pragma once

#include "densify/depth/depth_map.h"
#include "features/photos/photos.h"
#include "geometry/camera/photo_warp.h"
#include "geometry/camera/pinhole_views.h"
#include "geometry/model/box.h"
#include "gpu/memory/image.h"

namespace resurface {

// The camera without distortion and with its longer side at most `maxSize`. It shrinks by a whole factor,
// which is sharper, where that costs under a tenth of the size.
Intrinsics denseIntrinsics(const Intrinsics& lens, int maxSize);

// Returns a camera with one focal length, a central principal point, no distortion, and a frame that the photo fills.
Intrinsics idealIntrinsics(const Intrinsics& lens);

// The photo as `target`, which has no distortion, would have taken it. Alpha is as in a DepthView.
Image<Rgba> undistort(const Image<Rgb>& photo, const Intrinsics& lens, const Intrinsics& target,
                      const PhotoMask& mask = {}, const PhotoWarp& warp = {});

// The same for a view, which may be turned against a wide lens's axis.
Image<Rgba> resampleToView(const Image<Rgb>& photo, const Intrinsics& lens, const PinholeView& view,
                           const PhotoMask& mask = {}, const PhotoWarp& warp = {});

// The same as a photo on the host. Its mask hides what the photo's does or the photo lacks, and is empty if that is
// nothing.
struct ViewPhoto {
  Image<Rgb> pixels;
  PhotoMask mask;
};
ViewPhoto photoOfView(const Image<Rgb>& photo, const Intrinsics& lens, const PinholeView& view,
                      const PhotoMask& mask = {}, const PhotoWarp& warp = {});
inline size_t weightOf(const ViewPhoto& photo) { return photo.pixels.pixels.bytes() + photo.mask.pixels.bytes(); }

// The result is on the host.
Image<Rgb> withoutAlpha(const Image<Rgba>& colour);

// Marks as kNotNeeded the pixels whose rays miss the region.
void leaveOutRaysPast(const Box& region, const Camera& camera, Image<Rgba>& colour);

// A pyramid of grey levels times 256, which keeps the faint detail of coarse levels. Each level is half the one before,
// rounded down; its pixel x lies at 2x + 0.5 there. The lowest bit says whether a pixel covers any usable one.
std::vector<Image<uint16_t>> greyPyramid(const Image<Rgba>& colour, int levels);

Intrinsics atPyramidLevel(const Intrinsics& intrinsics, int level);

// The map of a scene that is `factor` times as large.
Image<DepthPixel> withScaledDepths(const Image<DepthPixel>& map, float factor);

}  // namespace resurface

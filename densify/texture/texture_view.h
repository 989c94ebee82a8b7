// A photo as texturing sees it.
#pragma once

#include <functional>

#include "densify/texture/raster_math.h"
#include "features/photos/photos.h"
#include "geometry/camera/photo_warp.h"

namespace resurface {

inline constexpr uint32_t kNone = UINT32_MAX;

// Projects a point, which must lie in front of the camera, into the photo.
RS_SHARED Vec2f warpedPixelOf(const Camera& camera, const Vec2f* shifts, const Vec3f& point) {
  const Vec3d local = camera.pose.rotation * (point.as<double>() - camera.pose.centre);
  const Vec2d pixel = local.z > 0 ? camera.intrinsics.toPixel(Vec2d{local.x, local.y} * (1 / local.z)) : Vec2d{};
  return WarpView{shifts, camera.intrinsics.width, camera.intrinsics.height}.moved(pixel.as<float>());
}

RS_SHARED Vec3f timesGain(const Vec3f& colour, const Vec3f& gain) {
  return {colour.x * gain.x, colour.y * gain.y, colour.z * gain.z};
}

struct TextureView {
  Camera camera;
  std::function<HeldPhoto()> photo;
  Vec3f gain{1, 1, 1};  // brings its exposure to that of the others
  PhotoWarp warp{};

  [[nodiscard]] Vec2f pixelOf(const Vec3f& point) const { return warpedPixelOf(camera, warp.shifts.data(), point); }
  [[nodiscard]] Vec3f levelled(const Vec3f& colour) const { return timesGain(colour, gain); }
};

namespace kernels {

// What a kernel holds of one.
struct PaintingView {
  Camera camera;
  const Vec2f* shifts;
  Vec3f gain;
  ImageView<const Rgb> photo;
  ImageView<const uint8_t> mask;

  [[nodiscard]] RS_SHARED Vec2f pixelOf(const Vec3f& point) const { return warpedPixelOf(camera, shifts, point); }
};

}  // namespace kernels

// Holds a view's photo on a device.
class ViewOnDevice {
 public:
  ViewOnDevice(Device device, const TextureView& view) : view_(view), held_(view.photo()) {
    shifts_ = upload(device, view.warp.shifts);
    if (device == Device::Cpu) return;
    held_ = {std::make_shared<Image<Rgb>>(held_.pixels->copyTo(device)),
             std::make_shared<PhotoMask>(held_.mask->copyTo(device))};
  }

  [[nodiscard]] kernels::PaintingView forKernel() const {
    return {view_.camera, shifts_.data(), view_.gain, held_.pixels->view(), held_.mask->view()};
  }

  // The most that one of these views takes.
  static size_t maxBytes(std::span<const TextureView> views) {
    size_t pixels = 0;
    for (const TextureView& view : views)
      pixels = greater(pixels, size_t{1} * view.camera.intrinsics.width * view.camera.intrinsics.height);
    return (sizeof(Rgb) + 1) * pixels;
  }

 private:
  const TextureView& view_;
  HeldPhoto held_;
  Buffer<Vec2f> shifts_;
};

}  // namespace resurface

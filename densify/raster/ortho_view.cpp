#include "densify/raster/ortho_view.h"

#include "densify/depth/resample.h"

namespace resurface {
namespace {

// x, y and inverse depth; nothing outside the frame.
std::optional<Vec3f> placeIn(const Pinhole& camera, const Vec3f& point) {
  const Vec3f local = camera.toCamera(point);
  const float w = 1 / local.z;
  const Vec3f place{local.x * w * camera.fx + camera.cx, local.y * w * camera.fy + camera.cy, w};
  const bool isInside = local.z > 0 && place.x > -0.5F && place.y > -0.5F &&
                        place.x < static_cast<float>(camera.width) && place.y < static_cast<float>(camera.height);
  return isInside ? std::optional(place) : std::nullopt;
}

}  // namespace

bool OrthoView::faces(const Vec3f& point) const { return placeIn(pinhole, point).has_value(); }

std::vector<OrthoView> orthoViewsOf(const SparseModel& model, const Photos& photos, std::span<const PhotoWarp> warps) {
  constexpr int kZBufferSide = 1600;
  const ViewModel split = splitIntoViews({model.lenses, model.shots, {}});
  std::vector<OrthoView> views;
  for (const uint32_t view : split.model.registeredPhotos()) {
    const uint32_t photo = split.photos[view];
    const auto [lens, pose] = split.model.camera(view);
    views.push_back({photo,
                     {model.camera(photo), [&photos, photo] { return photos[photo]; }},
                     Pinhole::of({denseIntrinsics(lens, kZBufferSide), pose})});
    if (!warps.empty()) views.back().source.warp = warps[photo];
  }
  return views;
}

ShrunkPhoto::ShrunkPhoto(Held<Image<Rgb>> photo, int factor) : pixels_(std::move(photo)) {
  const ImageView<const Rgb> full = pixels_->view();
  factor = clampTo(factor, 1, lesser(full.width, full.height));
  perFactor_ = 1 / static_cast<float>(factor);
  if (factor == 1) return;
  auto small = std::make_shared<Image<Rgb>>(Device::Cpu, full.width / factor, full.height / factor);
  for (int y = 0; y < small->height; ++y) {
    for (int x = 0; x < small->width; ++x) {
      Vec3<int64_t> sum{};
      for (int row = y * factor; row < (y + 1) * factor; ++row) {
        for (const Rgb& colour : std::span(&full(x * factor, row), factor)) sum += {colour.r, colour.g, colour.b};
      }
      small->view()(x, y) = toColour(sum.as<float>() * square(perFactor_));
    }
  }
  pixels_ = std::move(small);
}

LoadedView LoadedView::of(const OrthoView& view, const SurfaceModel& surface, double pixel) {
  const auto shrinking = static_cast<int>(clampTo(pixel / surface.groundPixel() + 0.25, 1.0, 64.0));
  HeldPhoto held = view.source.photo();
  return {
      &view, {std::move(held.pixels), shrinking}, shrinking, std::move(held.mask), surface.inverseDepths(view.pinhole)};
}

Glimpse LoadedView::look(const Vec3f& point) const {
  constexpr float kDepthBias = 3;  // in footprints; it keeps a surface from hiding itself
  // The mesh's outlines are a pixel or two off, so beside one the photo may show what stands in front.
  constexpr int kOutlineReach = 3;
  const std::optional<Vec3f> place = placeIn(view->pinhole, point);
  if (!place) return {};
  const Intrinsics& lens = view->source.camera.intrinsics;
  const Vec2f pixel = view->source.pixelOf(point);
  if (!(pixel.x >= 0 && pixel.y >= 0 && pixel.x <= static_cast<float>(lens.width - 1) &&
        pixel.y <= static_cast<float>(lens.height - 1) && isKept(mask->view(), pixel.x, pixel.y)))
    return {};
  const Vec2<int> at = Vec2f{place->x + 0.5F, place->y + 0.5F}.as<int>();
  const auto nearestAt = [&](int right, int down) { return inverseDepths.view().clamped(at.x + right, at.y + down); };
  const float footprint = place->z / view->pinhole.fx;
  if (nearestAt(0, 0) > place->z + kDepthBias * footprint) return {Visibility::Hidden, pixel};
  const float nearest = std::max({nearestAt(-kOutlineReach, -kOutlineReach), nearestAt(kOutlineReach, -kOutlineReach),
                                  nearestAt(-kOutlineReach, kOutlineReach), nearestAt(kOutlineReach, kOutlineReach)});
  return {nearest > place->z + 5 * kOutlineReach * footprint ? Visibility::BesideOutline : Visibility::Clear, pixel};
}

}  // namespace resurface

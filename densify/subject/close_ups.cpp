#include "densify/subject/close_ups.h"

#include "geometry/camera/pinhole_views.h"
#include "geometry/model/box.h"
#include "geometry/statistics.h"

namespace resurface {
namespace {

// A square, as far as the photo allows; the whole photo if the object is out of view.
PixelBox windowOn(std::span<const Point> object, const Camera& camera) {
  constexpr float kSideInSizes = 1.5F;
  constexpr float kMinSide = 200;
  const Vec2<int> size{camera.intrinsics.width, camera.intrinsics.height};
  Box box = Box::empty();
  for (const Point& point : object) {
    if (camera.sees(point.position.as<double>()))
      box.include(homogeneous(camera.project(point.position.as<double>()).value_or(Vec2d{})).as<float>());
  }
  if (box.low.x > box.high.x) return {{0, 0}, size};
  const int side =
      roundToInt(greater(kSideInSizes * greater(box.high.x - box.low.x, box.high.y - box.low.y), kMinSide));
  const Vec2<int> own{lesser(side, size.x), lesser(side, size.y)};
  return {{clampTo(roundToInt((box.low.x + box.high.x) / 2) - own.x / 2, 0, size.x - own.x),
           clampTo(roundToInt((box.low.y + box.high.y) / 2) - own.y / 2, 0, size.y - own.y)},
          own};
}

}  // namespace

RunLengthMask CloseUps::inWholePhoto(const RunLengthMask& mask, size_t photo, const Intrinsics& lens) const {
  PhotoMask whole(Device::Cpu, lens.width, lens.height);
  whole.pixels.fillBytes(0);
  const PhotoMask part = mask.decoded();
  const Vec2<int>& corner = windows[photo].corner;
  for (int y = 0; y < part.height; ++y)
    std::copy_n(&part.view()(0, y), part.width, &whole.view()(corner.x, corner.y + y));
  return RunLengthMask::of(whole);
}

std::optional<CloseUps> closeUpsOf(std::span<const Point> object, const SparseModel& model, const Photos& photos) {
  if (hasWideLens(model)) return std::nullopt;
  const std::vector<Point> sample = evenSample(std::vector(object.begin(), object.end()), 5003);
  SparseModel close = model;
  std::vector<PixelBox> windows(model.shots.size());
  std::vector<double> shares;
  for (const uint32_t photo : model.registeredPhotos()) {
    const auto [corner, size] = windows[photo] = windowOn(sample, model.camera(photo));
    close.shots[photo].lens = close.lenses.size();
    Intrinsics& lens = close.lenses.emplace_back(model.lenses[model.shots[photo].lens]).intrinsics;
    shares.push_back(1.0 * greater(size.x, size.y) / lens.longerSide());
    lens.width = size.x;
    lens.height = size.y;
    lens.cx -= corner.x;
    lens.cy -= corner.y;
  }
  if (median(shares) > 0.5) return std::nullopt;
  for (SparsePoint& point : close.points) {
    for (Observation& seen : point.track) seen.pixel = seen.pixel - windows[seen.photo].corner.as<float>();
    std::erase_if(point.track, [&](const Observation& seen) { return !close.camera(seen.photo).sees(point.position); });
  }
  std::erase_if(close.points, [](const SparsePoint& point) { return point.track.empty(); });
  const auto crop = [&photos, windows](size_t photo) {
    const auto [pixels, mask] = photos[photo];
    return HeldPhoto{std::make_shared<Image<Rgb>>(cropped(*pixels, windows[photo])),
                     mask->pixels.empty() ? mask : std::make_shared<PhotoMask>(cropped(*mask, windows[photo]))};
  };
  return CloseUps{std::move(close), {windows.size(), crop}, windows};
}

}  // namespace resurface

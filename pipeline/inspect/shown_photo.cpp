#include "pipeline/inspect/shown_photo.h"

#include "datasets/photos/picture_file.h"
#include "densify/texture/raster.h"

namespace resurface {
namespace {

constexpr Vec2d kHalfPixel{0.5, 0.5};

// Where a place goes when a picture of this size is turned clockwise.
Vec2d turned(Vec2d place, Vec2d size, int quarterTurns) {
  for (int turn = 0; turn < quarterTurns; ++turn) {
    place = {size.y - place.y, place.x};
    size = {size.y, size.x};
  }
  return place;
}

}  // namespace

int quarterTurnsOf(Inspection& run, size_t photo) {
  const Vec2d up = run.photoSet().ups.at(photo);
  if (up.x != 0) return up.x < 0 ? 1 : 3;
  return up.y > 0 ? 2 : 0;
}

Placement::Placement(const Intrinsics& lens, int longerSide, int quarterTurns)
    : scale_(lesser(1.0 * longerSide / lens.longerSide(), 1.0)),
      unturned_{greater(std::round(lens.width * scale_), 1.0), greater(std::round(lens.height * scale_), 1.0)},
      quarterTurns_(quarterTurns) {}

Vec2d Placement::toPicture(const Vec2d& pixel) const {
  return turned((pixel + kHalfPixel) * scale_, unturned_, quarterTurns_);
}

Vec2d Placement::toPixel(const Vec2d& place) const {
  return turned(place, size(), (4 - quarterTurns_) % 4) * (1 / scale_) - kHalfPixel;
}

ShownPhoto::ShownPhoto(Inspection& run, size_t index, int longerSide, float brightness, int quarterTurns)
    : placement(run.photoSet().start.intrinsicsOf(index), longerSide, quarterTurns),
      picture(Device::Cpu, static_cast<int>(placement.size().x), static_cast<int>(placement.size().y)) {
  const LoadedPhoto photo = run.photo(index);
  const Image<Rgb> small = shrunk(photo.pixels, longerSide);
  const Vec2d smallSize = Vec2<int>{small.width, small.height}.as<double>();
  for (int y = 0; y < small.height; ++y) {
    for (int x = 0; x < small.width; ++x) {
      const Vec2d place = turned(Vec2<int>{x, y}.as<double>() + kHalfPixel, smallSize, quarterTurns);
      const Vec2f pixel = placement.toPixel(place).as<float>();
      picture.view()(static_cast<int>(place.x), static_cast<int>(place.y)) =
          toColour(toVector(small.view()(x, y)) * (isKept(photo.mask.view(), pixel.x, pixel.y) ? brightness : 0.2F));
    }
  }
}

Vec2f ShownPhoto::shown(const Vec2f& pixel) const {
  return (placement.toPicture(pixel.as<double>()) - kHalfPixel).as<float>();
}

}  // namespace resurface

// Where the pixels of a raster lie on a map, whose x runs right, y up the page, and z towards the viewer.
#pragma once

#include <algorithm>

#include "gpu/base/linear.h"
#include "gpu/memory/image.h"

namespace resurface {

// A rectangle of the map.
struct Extent {
  Vec2d low{INFINITY, INFINITY};
  Vec2d high{-INFINITY, -INFINITY};

  // NaN is ignored.
  void include(const Vec2d& point) {
    low = {std::fmin(low.x, point.x), std::fmin(low.y, point.y)};
    high = {std::fmax(high.x, point.x), std::fmax(high.y, point.y)};
  }
  [[nodiscard]] bool meets(const Extent& other) const {
    return low.x <= other.high.x && low.y <= other.high.y && other.low.x <= high.x && other.low.y <= high.y;
  }
  [[nodiscard]] double area() const { return low.x <= high.x ? (high.x - low.x) * (high.y - low.y) : 0; }
};

struct RasterGrid {
  Vec2d corner{};    // the outer corner of the top-left pixel
  double pixel = 1;  // its side
  int width = 0;
  int height = 0;

  // Pixel edges lie at whole multiples of `side`, so rasters of one resolution line up.
  static RasterGrid covering(const Extent& extent, double side) {
    const Vec2d first{std::floor(extent.low.x / side), std::floor(extent.high.y / side) + 1};
    const auto count = [](double pixels) { return static_cast<int>(clampTo(pixels, 1.0, 1e9)); };
    return {first * side, side, count(std::floor(extent.high.x / side) + 1 - first.x),
            count(first.y - std::floor(extent.low.y / side))};
  }

  [[nodiscard]] Vec2d centreOf(int x, int y) const { return corner + Vec2d{x + 0.5, -(y + 0.5)} * pixel; }
  // The inverse of centreOf.
  [[nodiscard]] Vec2f pixelAt(const Vec2d& position) const {
    return Vec2d{(position.x - corner.x) / pixel - 0.5, (corner.y - position.y) / pixel - 0.5}.as<float>();
  }
  [[nodiscard]] Extent extent() const { return {corner - Vec2d{0, height * pixel}, corner + Vec2d{width * pixel, 0}}; }
  // So many pixels from (x, y) on, as far as this grid has them.
  [[nodiscard]] RasterGrid window(int x, int y, int columns, int rows) const {
    return {corner + Vec2d{1.0 * x, -1.0 * y} * pixel, pixel, lesser(columns, width - x), lesser(rows, height - y)};
  }
};

inline Vec2d planOf(const Vec3d& point) { return {point.x, point.y}; }

// On the host.
template <class T>
Image<T> filledImage(int width, int height, const T& value) {
  Image<T> image(Device::Cpu, width, height);
  std::fill_n(image.pixels.data(), image.pixels.size(), value);
  return image;
}

// Calls visit(x, y, bilinear weight) for the four pixels round a position. Past the image's border, that repeats.
template <class Visit>
void forEachPixelRound(const Vec2f& position, int width, int height, const Visit& visit) {
  const Vec2f kept{clampTo(position.x, 0.0F, static_cast<float>(width - 1)),
                   clampTo(position.y, 0.0F, static_cast<float>(height - 1))};
  const Vec2<int> first = kept.as<int>();
  const Vec2f part = kept - first.as<float>();
  const Vec2<int> last{lesser(first.x + 1, width - 1), lesser(first.y + 1, height - 1)};
  visit(first.x, first.y, (1 - part.x) * (1 - part.y));
  visit(last.x, first.y, part.x * (1 - part.y));
  visit(first.x, last.y, (1 - part.x) * part.y);
  visit(last.x, last.y, part.x * part.y);
}

template <class T>
T interpolated(const Image<T>& image, const Vec2f& position) {
  T sum{};
  forEachPixelRound(position, image.width, image.height,
                    [&](int x, int y, float weight) { sum += image.view()(x, y) * weight; });
  return sum;
}

// NaN is a pixel without a height.
struct HeightGrid {
  RasterGrid grid;
  Image<float> heights;

  // NaN if any of the four pixels round it is.
  [[nodiscard]] float at(const Vec2d& position) const { return interpolated(heights, grid.pixelAt(position)); }
};

}  // namespace resurface

// Rasterising triangles and sampling photos, on either device.
#pragma once

#include "densify/depth/pinhole.h"
#include "geometry/model/mesh.h"

namespace resurface {

// Gives a point's barycentric weights in a triangle.
struct Barycentric {
  Vec2f origin, first, second;
  float area, perArea;  // twice the signed area

  RS_SHARED explicit Barycentric(const std::array<Vec2f, 3>& corners)
      : origin(corners[0]),
        first(corners[1] - origin),
        second(corners[2] - origin),
        area(first.x * second.y - first.y * second.x),
        perArea(1 / area) {}

  [[nodiscard]] RS_SHARED Vec3f at(int x, int y) const {
    const Vec2f offset = Vec2<int>{x, y}.as<float>() - origin;
    const float u = (offset.x * second.y - offset.y * second.x) * perArea;
    const float v = (first.x * offset.y - first.y * offset.x) * perArea;
    return {1 - u - v, u, v};
  }
};

// Calls visit(x, y, barycentric weights) for each pixel centre in the triangle, whatever its winding.
template <class Visit>
RS_SHARED void forEachPixelIn(const std::array<Vec2f, 3>& corners, int width, int height, const Visit& visit) {
  const Barycentric triangle(corners);
  if (!(magnitude(triangle.area) > 0)) return;
  const auto range = [](float a, float b, float c, int size) {
    const auto limit = static_cast<float>(size);
    return Vec2<int>{static_cast<int>(ceilf(clampTo(lesser(lesser(a, b), c), 0.0F, limit))),
                     static_cast<int>(clampTo(greater(greater(a, b), c) + 1, 0.0F, limit))};
  };
  const Vec2<int> columns = range(corners[0].x, corners[1].x, corners[2].x, width);
  const Vec2<int> rows = range(corners[0].y, corners[1].y, corners[2].y, height);
  constexpr float kOverlap = -1e-4F;  // rounding must leave no gap between neighbours
  for (int y = rows.x; y < rows.y; ++y) {
    for (int x = columns.x; x < columns.y; ++x) {
      const Vec3f weights = triangle.at(x, y);
      if (lesser(lesser(weights.x, weights.y), weights.z) >= kOverlap) visit(x, y, weights);
    }
  }
}

template <class T>
RS_SHARED T blend(const std::array<T, 3>& values, const Vec3f& weights) {
  return values[0] * weights.x + values[1] * weights.y + values[2] * weights.z;
}

template <class Colour>
RS_SHARED Vec3f toVector(const Colour& colour) {
  return Vec3i{colour.r, colour.g, colour.b}.as<float>();
}

RS_SHARED Rgb toColour(const Vec3f& values) {
  const auto byte = [](float value) { return static_cast<uint8_t>(clampTo(value + 0.5F, 0.0F, 255.0F)); };
  return {byte(values.x), byte(values.y), byte(values.z)};
}

RS_SHARED Vec3f sampleColour(const ImageView<const Rgb>& image, const Vec2f& at) {
  const Vec2f kept{clampTo(at.x, 0.0F, static_cast<float>(image.width - 1)),
                   clampTo(at.y, 0.0F, static_cast<float>(image.height - 1))};
  const Vec2<int> first = kept.as<int>();
  const Vec2f fraction = kept - first.as<float>();
  const int right = lesser(first.x + 1, image.width - 1);
  const auto rowAt = [&](int y) {
    return toVector(image(first.x, y)) * (1 - fraction.x) + toVector(image(right, y)) * fraction.x;
  };
  return rowAt(first.y) * (1 - fraction.y) + rowAt(lesser(first.y + 1, image.height - 1)) * fraction.y;
}

// x, y and the inverse depth, which is 0 behind the camera.
RS_SHARED Vec3f projectVertex(const Pinhole& camera, const Vec3f& position) {
  const Vec3f local = camera.toCamera(position);
  const float w = local.z > 0 ? 1 / local.z : 0;
  return {local.x * w * camera.fx + camera.cx, local.y * w * camera.fy + camera.cy, w};
}

struct ProjectedFace {
  std::array<Vec2f, 3> pixels;
  Vec3f inverseDepths;

  static RS_SHARED ProjectedFace of(const Vec3f* projectedVertices, const Face& face) {
    const Vec3f a = projectedVertices[face[0]];
    const Vec3f b = projectedVertices[face[1]];
    const Vec3f c = projectedVertices[face[2]];
    return {{{{a.x, a.y}, {b.x, b.y}, {c.x, c.y}}}, {a.z, b.z, c.z}};
  }

  // Whether a corner is behind the camera, or the face is wholly beside the frame.
  [[nodiscard]] RS_SHARED bool isCulled(int width, int height) const {
    const auto isBeside = [](float a, float b, float c, int size) {
      return greater(greater(a, b), c) < 0 || lesser(lesser(a, b), c) > static_cast<float>(size);
    };
    return lesser(lesser(inverseDepths.x, inverseDepths.y), inverseDepths.z) == 0 ||
           isBeside(pixels[0].x, pixels[1].x, pixels[2].x, width) ||
           isBeside(pixels[0].y, pixels[1].y, pixels[2].y, height);
  }

  // The signed area is positive if the camera sees the face's front.
  [[nodiscard]] RS_SHARED float area() const {
    const Vec2f first = pixels[1] - pixels[0];
    const Vec2f second = pixels[2] - pixels[0];
    return (first.y * second.x - first.x * second.y) / 2;
  }
};

}  // namespace resurface

// A z-buffer rasteriser, on one thread of the host.
#pragma once

#include <algorithm>

#include "densify/depth/pinhole.h"
#include "geometry/model/mesh.h"

namespace resurface {

// Calls visit(x, y, barycentric weights) for each pixel centre in the triangle, whatever its winding.
template <class Visit>
void forEachPixelIn(const std::array<Vec2f, 3>& corners, int width, int height, const Visit& visit) {
  const Vec2f first = corners[1] - corners[0];
  const Vec2f second = corners[2] - corners[0];
  const float area = first.x * second.y - first.y * second.x;
  if (!(magnitude(area) > 0)) return;
  const auto range = [&](float Vec2f::*axis, int size) {
    const auto [low, high] = std::minmax({corners[0].*axis, corners[1].*axis, corners[2].*axis});
    const auto limit = static_cast<float>(size);
    return std::pair(static_cast<int>(std::ceil(clampTo(low, 0.0F, limit))),
                     static_cast<int>(clampTo(high + 1, 0.0F, limit)));
  };
  const auto [left, right] = range(&Vec2f::x, width);
  const auto [top, bottom] = range(&Vec2f::y, height);
  constexpr float kOverlap = -1e-4F;  // rounding must leave no gap between neighbours
  const float perArea = 1 / area;
  for (int y = top; y < bottom; ++y) {
    for (int x = left; x < right; ++x) {
      const Vec2f at = Vec2<int>{x, y}.as<float>() - corners[0];
      const float u = (at.x * second.y - at.y * second.x) * perArea;
      const float v = (first.x * at.y - first.y * at.x) * perArea;
      if (u >= kOverlap && v >= kOverlap && 1 - u - v >= kOverlap) visit(x, y, Vec3f{1 - u - v, u, v});
    }
  }
}

template <class T>
T blend(const std::array<T, 3>& values, const Vec3f& weights) {
  return values[0] * weights.x + values[1] * weights.y + values[2] * weights.z;
}

template <class Colour>
Vec3f toVector(const Colour& colour) {
  return Vec3i{colour.r, colour.g, colour.b}.as<float>();
}

inline Rgb toColour(const Vec3f& values) {
  const auto byte = [](float value) { return static_cast<uint8_t>(clampTo(value + 0.5F, 0.0F, 255.0F)); };
  return {byte(values.x), byte(values.y), byte(values.z)};
}

inline Vec3f sampleColour(const ImageView<const Rgb>& image, const Vec2f& at) {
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

struct ProjectedFace {
  std::array<Vec2f, 3> pixels;
  Vec3f inverseDepths;

  // The signed area is positive if the camera sees the face's front.
  [[nodiscard]] float area() const {
    const Vec2f first = pixels[1] - pixels[0];
    const Vec2f second = pixels[2] - pixels[0];
    return (first.y * second.x - first.x * second.y) / 2;
  }
};

// A mesh as one camera sees it. The mesh must outlive this.
class ProjectedMesh {
 public:
  ProjectedMesh(const HostMesh& mesh, const Pinhole& camera);

  // Returns nothing if a corner is behind the camera, or the face is wholly beside the frame.
  [[nodiscard]] std::optional<ProjectedFace> face(size_t index) const;

  // Returns the z-buffer: the inverse depth of the nearest face at each pixel, or 0 where there is none.
  [[nodiscard]] Image<float> inverseDepths() const;
  // Draws into one that may hold other meshes.
  void drawInverseDepths(const ImageView<float>& view) const;

 private:
  const HostMesh& mesh_;
  Pinhole camera_;
  std::vector<Vec3f> vertices_;  // x, y and inverse depth
};

// Alpha is 0 where no face is.
Image<Rgba> renderMesh(const HostMesh& mesh, const Pinhole& camera);
Image<Rgba> renderMesh(const TexturedMesh& parts, const Pinhole& camera);

}  // namespace resurface

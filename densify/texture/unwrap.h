// UV unwrapping without photos: regions of a mesh that face one way are projected onto planes, and packed into pages.
#pragma once

#include <span>

#include "geometry/model/mesh.h"

namespace resurface {

inline constexpr int kLargestPage = 4096;  // some GPUs take no larger texture

// Connected faces whose fronts are seen, without overlap, in an orthographic view.
struct PlanarChart {
  std::vector<uint32_t> faces;
  Vec3f right{}, up{};  // the view's axes, turned so that the bounds are tight and wider than high
  Vec2f low{}, high{};  // the bounds of the projection

  // As in an image, y points down.
  [[nodiscard]] Vec2f project(const Vec3f& point) const { return {dot(point, right), -dot(point, up)}; }
};

// `normals` are those of the vertices. Faces without area are left out.
std::vector<PlanarChart> growPlanarCharts(const HostMesh& mesh, std::span<const Vec3f> normals);

struct PackedRectangles {
  struct Place {
    size_t page;
    Vec2<int> corner;
  };
  std::vector<Place> places;
  std::vector<Vec2<int>> pageSizes;
};

// Shelf packing. The pages are cut to what they hold, since even blank texels cost bytes in a JPEG.
PackedRectangles packRectangles(std::span<const Vec2<int>> sizes);

}  // namespace resurface

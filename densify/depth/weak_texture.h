// Fills textureless surfaces with planes. RANSAC proposes them, and a Potts MRF over coarse cells chooses among them by
// alpha-expansion.
#pragma once

#include <span>

#include "densify/depth/weak_texture_math.h"
#include "gpu/cache/item_source.h"

namespace resurface {

// Returns a cell's side in pixels. Small maps get smaller cells, so that their regions still have enough.
inline int cellSideOf(const Pinhole& camera) { return greater(camera.width, camera.height) > 800 ? 4 : 2; }

// A view's colours and agreed depths, on cells.
struct CoarseView {
  Pinhole camera{};                  // of the pixels
  Image<kernels::CoarseCell> cells;  // on the host

  [[nodiscard]] Vec3f pointAt(Vec2<int> cell, float inverseDepth) const {
    const Vec2f pixel = kernels::centreOfCell(cell, cellSideOf(camera));
    return camera.centre + camera.rotation.transposed() * camera.localRay(pixel.x, pixel.y) / inverseDepth;
  }

  // Returns whether the point violates the view's free space: an agreed depth lies behind it by two standard deviations
  // and 3%, which allows for the depths' spread within a cell.
  [[nodiscard]] bool seesThrough(const Vec3f& point) const {
    const int shift = highestBit(cellSideOf(camera));
    const Vec3f local = camera.toCamera(point);
    const auto seen = camera.nearestPixel<gpu::OneLane>(local);
    const kernels::CoarseCell& cell =
        cells.view().clamped(static_cast<int>(seen.x) >> shift, static_cast<int>(seen.y) >> shift);
    return seen.inside && cell.inverseDepth > 0 && (cell.inverseDepth + 2 * cell.deviation) * local.z < 0.97F;
  }
};

inline size_t weightOf(const CoarseView& view) { return view.cells.pixels.bytes(); }

// `map` says how far the patches behind the agreed depths reached.
CoarseView coarseViewOf(const Image<Rgba>& colour, const SightMap& agreed, const Image<DepthPixel>& map = {});

// Finds a view's regions of weak texture, proposes planes from the agreed depths within them, and gives their
// pixels the plane that a graph cut chooses, if any. Other cells take a plane through the agreed depths
// that enclose them. What has neither, as the sky, may be cleared as the background.
void fillWeakTexture(const CoarseView& own, std::span<const Held<CoarseView>> neighbours, const Image<Rgba>& colour,
                     const SightMap& agreed, Image<DepthPixel>& map);

enum class TextureClass : uint8_t { Other, Edge, Weak };

// How fillWeakTexture classifies a view, on cells of `side` pixels.
struct TextureMap {
  int side;
  Image<TextureClass> cells;
};
TextureMap classifyTexture(const Image<Rgba>& colour);

}  // namespace resurface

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

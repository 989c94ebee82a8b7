// Planes for the surfaces that are too plain to match.
#pragma once

#include <span>

#include "densify/depth_map.h"

namespace resurface {

// Finds each view's regions of weak texture, proposes planes from the agreed depths within them, and gives their
// pixels the plane that a graph cut chooses, if any. A region without agreed depths, as the sky is, gets none.
void fillWeakTexture(std::span<DepthView> views, std::span<const SightMap> agreed);

enum class TextureClass : uint8_t { Other, Edge, Weak };

// How that sees a view, on its cells of `side` pixels.
struct TextureMap {
  int side;
  Image<TextureClass> cells;
};
TextureMap classifyTexture(const DepthView& view);

}  // namespace resurface

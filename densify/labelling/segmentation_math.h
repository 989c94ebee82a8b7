// The kernels that write GrabCut's graph: contrast-sensitive n-links, and t-links from the colour models.
#pragma once

#include "densify/graphcut/topology_math.h"
#include "densify/labelling/colour_model.h"

namespace resurface {

enum class Hint : uint8_t { Unknown, Background, Object };

struct ColourModels {
  ColourModel object, background;
};

namespace kernels {

inline constexpr float kCostsPerNat = 16;  // capacities are whole numbers, so this sets how finely costs are rounded

RS_SHARED int squaredDifference(Rgb a, Rgb b) { return square(a.r - b.r) + square(a.g - b.g) + square(a.b - b.b); }

// Cutting between two pixels is cheap where they differ much more than the photo's neighbours usually do.
struct WriteContrasts {
  LatticeView<8> grid;
  ImageView<const Rgb> photo;
  float beta;
  float smoothness;
  int32_t* arcs;

  RS_SHARED void operator()(int x, int y) const {
    const uint32_t node = grid.nodeAt({x, y, 0});
    RS_UNROLL
    for (int direction = 0; direction < 4; ++direction) {
      const Vec3i step = LatticeView<8>::stepOf(direction);
      const Vec3i other{x + step.x, y + step.y, 0};
      if (!grid.holds(other)) continue;
      const float likeness = decay(static_cast<float>(squaredDifference(photo(x, y), photo(other.x, other.y))) * beta);
      const Arc arc = grid.arcTo(grid.nodeAt(other), node, direction);
      arcs[arc.index] = arcs[arc.opposite] =
          roundToInt(kCostsPerNat * smoothness * likeness * (step.x * step.y == 0 ? 1 : 0.7071F));
    }
  }
};

struct WriteColourCosts {
  LatticeView<8> grid;
  ImageView<const Rgb> photo;
  ImageView<const Hint> hints;
  ColourModels models;
  float smoothness;
  int32_t* terminals;

  RS_SHARED void operator()(int x, int y) const {
    const float certain = 8 * smoothness;  // more than all of a pixel's edges
    float logOdds = hints(x, y) == Hint::Object ? certain : -certain;
    if (hints(x, y) == Hint::Unknown) {
      const Vec3f colour = vectorOf(photo(x, y));
      logOdds = clampTo(models.background.costOf(colour) - models.object.costOf(colour), -certain, certain);
    }
    terminals[grid.nodeAt({x, y, 0})] = roundToInt(kCostsPerNat * logOdds);
  }
};

struct WriteMask {
  LatticeView<8> grid;
  const uint8_t* sinkSide;
  ImageView<uint8_t> mask;

  RS_SHARED void operator()(int x, int y) const { mask(x, y) = sinkSide[grid.nodeAt({x, y, 0})] != 0 ? 0 : 255; }
};

}  // namespace kernels
}  // namespace resurface

#include "densify/raster/inpainting.h"

#include "densify/raster/raster_grid.h"

namespace resurface {
namespace {

using Cell = Vec2<int>;

// A coarse cell is known only if all its four are, or else its mean would be that of another place. `isStrict` is
// dropped where it would leave nothing.
Image<float> halvedHeights(const Image<float>& heights, bool isStrict) {
  Image<float> half(Device::Cpu, (heights.width + 1) / 2, (heights.height + 1) / 2);
  bool isAnyKnown = false;
  for (int y = 0; y < half.height; ++y) {
    for (int x = 0; x < half.width; ++x) {
      float sum = 0;
      int known = 0;
      for (const Cell child : {Cell{0, 0}, Cell{1, 0}, Cell{0, 1}, Cell{1, 1}}) {
        const float height = heights.view().clamped(2 * x + child.x, 2 * y + child.y);
        if (std::isnan(height)) continue;
        sum += height;
        ++known;
      }
      const bool isKnown = known >= (isStrict ? 4 : 1);
      half.view()(x, y) = isKnown ? sum / static_cast<float>(known) : NAN;
      isAnyKnown |= isKnown;
    }
  }
  return isAnyKnown || !isStrict ? std::move(half) : halvedHeights(heights, false);
}

// The chamfer distance transform, from the cells that are 0 to those that are infinite.
void spreadDistances(const ImageView<float>& distances) {
  constexpr float kDiagonal = 1.4142135F;
  for (const int step : {1, -1}) {
    for (int y = step > 0 ? 0 : distances.height - 1; y >= 0 && y < distances.height; y += step) {
      for (int x = step > 0 ? 0 : distances.width - 1; x >= 0 && x < distances.width; x += step) {
        const float straight = lesser(distances.clamped(x - step, y), distances.clamped(x, y - step));
        const float slanting = lesser(distances.clamped(x - 1, y - step), distances.clamped(x + 1, y - step));
        distances(x, y) = std::min({distances(x, y), straight + 1, slanting + kDiagonal});
      }
    }
  }
}

}  // namespace

// Cascadic multigrid: each level starts from the coarser one's answer, and relaxes it by over-relaxed Gauss-Seidel.
Image<float> inpainted(const Image<float>& heights) {
  constexpr int kSweeps = 30;
  constexpr float kOverRelaxation = 1.7F;
  Image<float> filled = heights.copyTo(Device::Cpu);
  const ImageView<float> view = filled.view();
  std::vector<Cell> gaps;
  for (int y = 0; y < view.height; ++y) {
    for (int x = 0; x < view.width; ++x) {
      if (std::isnan(view(x, y))) gaps.push_back({x, y});
    }
  }
  if (gaps.empty() || gaps.size() == filled.pixels.size()) return filled;
  const Image<float> coarse = inpainted(halvedHeights(heights, true));
  for (const Cell& gap : gaps) view(gap.x, gap.y) = interpolated(coarse, gap.as<float>() * 0.5F - Vec2f{0.25F, 0.25F});
  // In red-black order no cell waits for the one before.
  std::stable_partition(gaps.begin(), gaps.end(), [](const Cell& gap) { return (gap.x + gap.y) % 2 == 0; });
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    const float share = (sweep < kSweeps - 4 ? kOverRelaxation : 1) / 4;
    for (const auto& [x, y] : gaps) {
      const float own = view(x, y);
      view(x, y) += share * ((view.clamped(x - 1, y) - own) + (view.clamped(x + 1, y) - own) +
                             (view.clamped(x, y - 1) - own) + (view.clamped(x, y + 1) - own));
    }
  }
  return filled;
}

// A morphological closing by a disc, which rolls in from outside as far as it fits.
Image<float> withHolesClosed(const Image<float>& heights, int widestMouth) {
  const int margin = widestMouth / 2 + 2;
  const float radius = static_cast<float>(widestMouth) / 2;
  Image<float> toSurface = filledImage(heights.width + 2 * margin, heights.height + 2 * margin, INFINITY);
  for (int y = 0; y < heights.height; ++y) {
    for (int x = 0; x < heights.width; ++x) {
      if (!std::isnan(heights.view()(x, y))) toSurface.view()(x + margin, y + margin) = 0;
    }
  }
  spreadDistances(toSurface.view());
  Image<float> toOutside = filledImage(toSurface.width, toSurface.height, INFINITY);
  for (std::vector<Cell> open{{0, 0}}; !open.empty();) {
    const Cell from = open.back();
    open.pop_back();
    for (const auto& [x, y] : {from + Cell{1, 0}, from - Cell{1, 0}, from + Cell{0, 1}, from - Cell{0, 1}}) {
      if (toSurface.view().clamped(x, y) <= radius || toOutside.view().clamped(x, y) == 0) continue;
      toOutside.view().clamped(x, y) = 0;
      open.push_back({x, y});
    }
  }
  spreadDistances(toOutside.view());
  Image<float> closed = inpainted(heights);
  for (int y = 0; y < heights.height; ++y) {
    for (int x = 0; x < heights.width; ++x) {
      if (std::isnan(heights.view()(x, y)) && toOutside.view()(x + margin, y + margin) <= radius)
        closed.view()(x, y) = NAN;
    }
  }
  return closed;
}

}  // namespace resurface

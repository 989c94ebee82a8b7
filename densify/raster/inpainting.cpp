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
  std::ranges::stable_partition(gaps, [](const Cell& gap) { return (gap.x + gap.y) % 2 == 0; });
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

Image<float> withHolesClosed(const Image<float>& heights) {
  Image<float> closed = inpainted(heights);
  std::vector<Cell> outside;
  const auto reach = [&](int x, int y) {
    if (x < 0 || y < 0 || x >= closed.width || y >= closed.height || !std::isnan(heights.view()(x, y)) ||
        std::isnan(closed.view()(x, y)))
      return;
    closed.view()(x, y) = NAN;
    outside.push_back({x, y});
  };
  for (int i = 0; i < greater(closed.width, closed.height); ++i) {
    for (const auto& [x, y] : {Cell{i, 0}, Cell{0, i}, Cell{i, closed.height - 1}, Cell{closed.width - 1, i}})
      reach(x, y);
  }
  while (!outside.empty()) {
    const Cell from = outside.back();
    outside.pop_back();
    for (const Cell step : {Cell{1, 0}, Cell{-1, 0}, Cell{0, 1}, Cell{0, -1}}) reach(from.x + step.x, from.y + step.y);
  }
  return closed;
}

}  // namespace resurface

#include "densify/raster/earthwork.h"

#include "densify/raster/inpainting.h"

namespace resurface {
namespace {

// Calls visit(x, y, share) for the cells that the rings cover, with the share of each that is covered. A cell may come
// several times.
template <class Visit>
void forEachCovered(const Rings& rings, const RasterGrid& grid, const Visit& visit) {
  constexpr int kLinesPerRow = 4;
  std::vector<double> crossings;
  for (int line = 0; line < kLinesPerRow * grid.height; ++line) {
    const double y = grid.corner.y - (line + 0.5) / kLinesPerRow * grid.pixel;
    crossings.clear();
    for (const std::vector<Vec2d>& ring : rings) {
      for (size_t i = 0; i < ring.size(); ++i) {
        const Vec2d& from = ring[i];
        const Vec2d& to = ring[(i + 1) % ring.size()];
        if ((from.y < y) != (to.y < y))
          crossings.push_back((from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y) - grid.corner.x) / grid.pixel);
      }
    }
    std::ranges::sort(crossings);
    for (size_t i = 0; i + 1 < crossings.size(); i += 2) {
      for (auto x = static_cast<int>(crossings[i]); x < crossings[i + 1]; ++x)
        visit(x, line / kLinesPerRow,
              (lesser(crossings[i + 1], x + 1.0) - greater(crossings[i], 1.0 * x)) / kLinesPerRow);
    }
  }
}

// Solves Laplace's equation on the cells that the polygon covers, by successive over-relaxation. inpainted() alone is
// only a start, since its coarse levels lose so narrow a rim.
Image<float> membraneOf(const Image<float>& heights, const Image<float>& shares) {
  Image<float> rim = heights.copyTo(Device::Cpu);
  std::vector<size_t> inside;
  for (size_t i = 0; i < rim.pixels.size(); ++i) {
    if (shares.pixels.data()[i] < 0.99F) continue;
    rim.pixels.data()[i] = NAN;
    inside.push_back(i);
  }
  Image<float> base = inpainted(rim);
  const auto width = static_cast<size_t>(base.width);
  // In red-black order no cell waits for the one before.
  std::stable_partition(inside.begin(), inside.end(), [&](size_t i) { return (i % width + i / width) % 2 == 0; });
  std::vector<double> values(base.pixels.data(), base.pixels.data() + base.pixels.size());
  const int side = greater(base.width, base.height);
  const double relaxation = 2 / (1 + kPi / side);
  for (int sweep = 0; sweep < 2 * side; ++sweep) {
    for (const size_t i : inside)
      values[i] +=
          relaxation * ((values[i - 1] + values[i + 1] + values[i - width] + values[i + width]) / 4 - values[i]);
  }
  std::ranges::transform(values, base.pixels.data(), [](double value) { return static_cast<float>(value); });
  return base;
}

}  // namespace

Earthwork earthworkOf(const SurfaceModel& surface, const Rings& rings, std::optional<double> baseHeight) {
  constexpr double kMaxSide = 500;  // cells
  constexpr double kMinSide = 100;
  Extent extent;
  for (const std::vector<Vec2d>& ring : rings) {
    for (const Vec2d& corner : ring) extent.include(corner);
  }
  const double side = greater(extent.high.x - extent.low.x, extent.high.y - extent.low.y);
  if (!extent.meets(surface.extent()) || !(side < 2 * norm(surface.extent().high - surface.extent().low)))
    return {.uncovered = 1};
  if (!(side > 1e-3 * surface.groundPixel())) return {};
  const double cell = clampTo(2 * surface.groundPixel(), side / kMaxSide, side / kMinSide);
  const Vec2d margin{2 * cell, 2 * cell};
  const RasterGrid grid = RasterGrid::covering({extent.low - margin, extent.high + margin}, cell);
  const Image<float> heights = surface.heights(grid);
  Image<float> shares = filledImage(grid.width, grid.height, 0.0F);
  forEachCovered(rings, grid, [&](int x, int y, double share) { shares.view()(x, y) += static_cast<float>(share); });

  const Image<float> base = baseHeight ? Image<float>{} : membraneOf(heights, shares);
  Earthwork found;
  for (size_t i = 0; i < shares.pixels.size(); ++i) {
    const double area = shares.pixels.data()[i] * square(cell);
    const double rise = heights.pixels.data()[i] - (baseHeight ? *baseHeight : base.pixels.data()[i]);
    found.area += area;
    if (std::isnan(rise)) {
      found.uncovered += area;
    } else {
      (rise > 0 ? found.cut : found.fill) += magnitude(rise) * area;
    }
  }
  found.uncovered = found.area > 0 ? found.uncovered / found.area : 0;
  return found;
}

}  // namespace resurface

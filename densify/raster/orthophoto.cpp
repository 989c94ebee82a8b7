#include "densify/raster/orthophoto.h"

#include <set>

#include "densify/raster/levelling.h"
#include "densify/raster/seamlines.h"

namespace resurface {

Orthophoto::Orthophoto(const SurfaceModel& surface, std::vector<OrthoView> views, double pixel,
                       const Progress& progress)
    : surface_(surface),
      views_(std::move(views)),
      loaded_("ortho", Device::Cpu, views_.size(),
              [this, pixel](size_t view) { return LoadedView::of(views_[view], surface_, pixel); }),
      all_(rectifyCoarsely(surface, views_, loaded_.source(), pixel, progress)) {
  levelLayers(all_);
  chosen_ = chooseLayers(all_);
  levelSeamlines(all_, chosen_);
}

std::vector<Orthophoto::Brush> Orthophoto::brushesFor(const RasterGrid& tile) const {
  constexpr int kMargin = 3;
  const Vec2<int> first = all_.grid.pixelAt(tile.centreOf(0, 0)).as<int>();
  const Vec2<int> last = all_.grid.pixelAt(tile.centreOf(tile.width, tile.height)).as<int>();
  std::set<int32_t> layers;
  for (int y = first.y - kMargin; y <= last.y + kMargin; ++y) {
    for (int x = first.x - kMargin; x <= last.x + kMargin; ++x) layers.insert(chosen_.view().clamped(x, y));
  }
  layers.erase(kNoLayer);
  std::vector<Brush> brushes;
  brushes.reserve(layers.size());
  for (const int32_t layer : layers) brushes.push_back({layer, loaded_[layer]});
  return brushes;
}

Vec3f Orthophoto::colourFrom(const Brush& brush, const Glimpse& glimpse, const Vec2f& cell) const {
  const OrthoLayer& layer = all_.layers[brush.layer];
  return timesEach(brush.loaded->photo.colourAt(glimpse.pixel), layer.gain) +
         interpolated(layer.offsets, cell - layer.first.as<float>());
}

// From the photos of the four cells round it, which feathers a seam over one cell.
std::optional<Vec3f> Orthophoto::chosenColour(std::span<const Brush> brushes, const Vec3f& point,
                                              const Vec2f& cell) const {
  std::array<std::pair<int32_t, float>, 4> shares{};
  size_t count = 0;
  forEachPixelRound(cell, chosen_.width, chosen_.height, [&](int x, int y, float weight) {
    size_t k = 0;
    while (k < count && shares[k].first != chosen_.view()(x, y)) ++k;
    count = greater(count, k + 1);
    shares[k] = {chosen_.view()(x, y), shares[k].second + weight};
  });
  Vec3f sum{};
  float total = 0;
  for (const auto& [layer, weight] : std::span(shares).first(count)) {
    if (layer == kNoLayer) continue;
    const Brush& brush = *std::ranges::find(brushes, layer, &Brush::layer);
    const Glimpse glimpse = brush.loaded->look(point);
    if (glimpse.visibility != Visibility::Clear) continue;
    sum += colourFrom(brush, glimpse, cell) * weight;
    total += weight;
  }
  return total > 0 ? std::optional(sum / total) : std::nullopt;
}

std::optional<Vec3f> Orthophoto::nextBestColour(std::span<const Brush> brushes, const Vec3f& point,
                                                const Vec2f& cell) const {
  std::pair best{Visibility::OutOfFrame, kUnseen};
  std::optional<Vec3f> colour;
  for (const Brush& brush : brushes) {
    const Glimpse glimpse = brush.loaded->look(point);
    const std::pair rank{glimpse.visibility, all_.layers[brush.layer].at(roundToInt(cell.x), roundToInt(cell.y)).cost};
    if (rank >= best) continue;
    best = rank;
    if (glimpse.visibility < Visibility::Hidden) colour = colourFrom(brush, glimpse, cell);
  }
  if (best.first != Visibility::Hidden) return colour;
  // A sliver that every photo misses, such as the foot of a wall, takes the colour of the cells round it.
  Vec3f sum{};
  float total = 0;
  forEachPixelRound(cell, chosen_.width, chosen_.height, [&](int x, int y, float weight) {
    if (chosen_.view()(x, y) == kNoLayer) return;
    sum += all_.layers[chosen_.view()(x, y)].at(x, y).colour * weight;
    total += weight;
  });
  return total > 0.5F ? std::optional(sum / total) : std::nullopt;
}

Image<Rgba> Orthophoto::paint(const RasterGrid& tile) const {
  Image<Rgba> painted = filledImage(tile.width, tile.height, Rgba{});
  const std::vector<Brush> brushes = brushesFor(tile);
  if (brushes.empty()) return painted;
  const Image<float> heights = surface_.heights(tile);
  for (int y = 0; y < tile.height; ++y) {
    for (int x = 0; x < tile.width; ++x) {
      if (std::isnan(heights.view()(x, y))) continue;
      const Vec2d at = tile.centreOf(x, y);
      const Vec3f point = surface_.frame().toModel({at.x, at.y, heights.view()(x, y)}).as<float>();
      const Vec2f cell = all_.grid.pixelAt(at);
      std::optional<Vec3f> colour = chosenColour(brushes, point, cell);
      if (!colour) colour = nextBestColour(brushes, point, cell);
      if (!colour) continue;
      const auto [r, g, b] = toColour(*colour);
      painted.view()(x, y) = {r, g, b, 255};
    }
  }
  return painted;
}

}  // namespace resurface

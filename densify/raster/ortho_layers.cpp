#include "densify/raster/ortho_layers.h"

namespace resurface {
namespace {

// The part of the map that each view may show.
std::vector<Extent> footprintsOf(const SurfaceModel& surface, std::span<const OrthoView> views) {
  const auto& [grid, heights] = surface.coarse();
  const int stride = clampTo(lesser(grid.width, grid.height) / 32, 1, 8);
  std::vector<std::pair<Vec2d, Vec3f>> samples;
  for (int y = 0; y < grid.height; y += stride) {
    for (int x = 0; x < grid.width; x += stride) {
      const Vec2d at = grid.centreOf(x, y);
      const float height = heights.view()(x, y);
      if (!std::isnan(height)) samples.emplace_back(at, surface.frame().toModel({at.x, at.y, height}).as<float>());
    }
  }
  const Vec2d margin = Vec2d{2, 2} * (stride * grid.pixel);
  std::vector<Extent> footprints(views.size());
  gpu::forEachTask(views.size(), [&](size_t i) {
    for (const auto& [at, point] : samples) {
      if (!views[i].faces(point)) continue;
      footprints[i].include(at - margin);
      footprints[i].include(at + margin);
    }
  });
  return footprints;
}

// A photo is better the finer its pixels and the steeper its view, since then an error in height moves it least.
LayerCell rated(const Glimpse& glimpse, const Vec3d& toCamera, const Intrinsics& lens, double groundPixel) {
  constexpr double kBorder = 0.1;  // of half the frame; a seam needs room for its blend
  const double distance = norm(toCamera);
  const double coarseness = distance / (lens.focal() * groundPixel) / greater(toCamera.z / distance, 0.1);
  const Vec2d inward{1 - magnitude(2.0 * glimpse.pixel.x / lens.width - 1),
                     1 - magnitude(2.0 * glimpse.pixel.y / lens.height - 1)};
  const bool isClear = glimpse.visibility == Visibility::Clear;
  const double cost = coarseness + greater(1 - lesser(inward.x, inward.y) / kBorder, 0.0) + (isClear ? 0 : 2);
  return {{},
          static_cast<float>((inward.x * inward.y + 1e-4) * (isClear ? 1 : 0.01) / square(square(coarseness))),
          static_cast<uint16_t>(lesser(kCostFromAbove * cost, kUnseen / 2.0))};
}

void rectify(const LoadedView& loaded, const SurfaceModel& surface, const HeightGrid& cells, OrthoLayer& layer) {
  const Camera& camera = loaded.view->source.camera;
  const Vec3d centre = surface.frame().toMap(camera.pose.centre);
  const auto shrinking = static_cast<float>(loaded.shrinking);
  const ShrunkPhoto blurred(loaded.photo.pixels(),
                            roundToInt(static_cast<float>(cells.grid.pixel / surface.groundPixel()) / shrinking));
  for (int y = 0; y < layer.cells.height; ++y) {
    for (int x = 0; x < layer.cells.width; ++x) {
      const Vec2<int> cell = layer.first + Vec2<int>{x, y};
      const Vec2d at = cells.grid.centreOf(cell.x, cell.y);
      const Vec3d point{at.x, at.y, cells.heights.view()(cell.x, cell.y)};
      if (std::isnan(point.z)) continue;
      const Glimpse glimpse = loaded.look(surface.frame().toModel(point).as<float>());
      if (glimpse.visibility >= Visibility::Hidden) continue;
      LayerCell& seen = layer.cells.view()(x, y);
      seen = rated(glimpse, centre - point, camera.intrinsics, surface.groundPixel());
      seen.colour = blurred.colourAt((glimpse.pixel + Vec2f{0.5F, 0.5F}) * (1 / shrinking) - Vec2f{0.5F, 0.5F});
    }
  }
}

}  // namespace

OrthoLayers rectifyCoarsely(const SurfaceModel& surface, std::span<const OrthoView> views,
                            const ItemSource<LoadedView>& loaded, double pixel, const Progress& progress) {
  constexpr double kMaxLayerCells = 12e6;
  const std::vector<Extent> footprints = footprintsOf(surface, views);
  double area = 0;
  for (const Extent& footprint : footprints) area += footprint.area();
  const RasterGrid grid = RasterGrid::covering(
      surface.extent(), std::max({8 * pixel, surface.coarse().grid.pixel, std::sqrt(area / kMaxLayerCells)}));
  const HeightGrid cells{grid, surface.heights(grid)};
  OrthoLayers all{grid, std::vector<OrthoLayer>(views.size())};
  const auto make = [&](size_t i) {
    if (footprints[i].area() == 0) return;
    const auto cellAt = [&](const Vec2d& position) {
      const Vec2f at = grid.pixelAt(position);
      return Vec2<int>{clampTo(roundToInt(at.x), 0, grid.width - 1), clampTo(roundToInt(at.y), 0, grid.height - 1)};
    };
    OrthoLayer& layer = all.layers[i];
    layer.first = cellAt({footprints[i].low.x, footprints[i].high.y});
    const Vec2<int> size = cellAt({footprints[i].high.x, footprints[i].low.y}) - layer.first + Vec2<int>{1, 1};
    layer.cells = filledImage(size.x, size.y, LayerCell{});
    layer.offsets = filledImage(size.x, size.y, Vec3f{});
    rectify(*loaded(i), surface, cells, layer);
  };
  gpu::forEachTask(views.size(), make, progress);
  return all;
}

}  // namespace resurface

// A true orthophoto: each pixel shows the top of the surface at its place, from a photo in which nothing hides that.
#pragma once

#include "densify/raster/ortho_layers.h"
#include "gpu/cache/item_cache.h"

namespace resurface {

class Orthophoto {
 public:
  // Chooses the seams and levels the photos, for pixels of the given side. The surface must outlive this. Photos are
  // kept in an ItemCache, so the limit on those bounds the memory.
  Orthophoto(const SurfaceModel& surface, std::vector<OrthoView> views, double pixel, const Progress& progress = {});

  // Alpha is 0 outside the surface, and where no photo sees it. Any thread may call it.
  [[nodiscard]] Image<Rgba> paint(const RasterGrid& tile) const;

 private:
  // A view that paints some of a tile.
  struct Brush {
    int32_t layer;
    Held<LoadedView> loaded;
  };

  [[nodiscard]] std::vector<Brush> brushesFor(const RasterGrid& tile) const;
  [[nodiscard]] Vec3f colourFrom(const Brush& brush, const Glimpse& glimpse, const Vec2f& cell) const;
  [[nodiscard]] std::optional<Vec3f> chosenColour(std::span<const Brush> brushes, const Vec3f& point,
                                                  const Vec2f& cell) const;
  [[nodiscard]] std::optional<Vec3f> nextBestColour(std::span<const Brush> brushes, const Vec3f& point,
                                                    const Vec2f& cell) const;

  const SurfaceModel& surface_;
  std::vector<OrthoView> views_;
  ItemCache<LoadedView> loaded_;
  OrthoLayers all_;
  Image<int32_t> chosen_;
};

}  // namespace resurface

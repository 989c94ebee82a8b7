// Each photo, rectified onto a coarse grid of cells. Seamlines and levelling are settled on these for the whole site,
// so that the orthophoto's tiles can then be painted one by one.
#pragma once

#include "densify/raster/ortho_view.h"
#include "gpu/launch/tasks.h"

namespace resurface {

// The cost of painting a cell from a photo.
inline constexpr uint16_t kCostFromAbove = 400;  // straight above, at the usual distance
inline constexpr uint16_t kUnseen = UINT16_MAX;

inline Vec3f timesEach(const Vec3f& a, const Vec3f& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

struct LayerCell {
  Vec3f colour{};    // levelled
  float weight = 0;  // in a feathered blend: it falls to 0 at the photo's border
  uint16_t cost = kUnseen;
};

// A window of the cells, which may be empty.
struct OrthoLayer {
  Vec2<int> first{};
  Image<LayerCell> cells;
  // A colour of the photo is levelled by multiplying it by the gain, and adding the offset of its place.
  Vec3f gain{1, 1, 1};
  Image<Vec3f> offsets;

  // x and y count in the whole grid.
  [[nodiscard]] LayerCell at(int x, int y) const {
    const bool isInside = x >= first.x && y >= first.y && x < first.x + cells.width && y < first.y + cells.height;
    return isInside ? cells.view()(x - first.x, y - first.y) : LayerCell{};
  }

  // Calls visit(cell, its place in the window, its place in the whole grid) for those that the photo sees.
  template <class Visit>
  void forEachSeen(const Visit& visit, int firstRow = 0, int endRow = INT32_MAX) {
    for (int y = greater(firstRow - first.y, 0); y < lesser(endRow - first.y, cells.height); ++y) {
      for (int x = 0; x < cells.width; ++x) {
        if (cells.view()(x, y).cost != kUnseen) visit(cells.view()(x, y), Vec2<int>{x, y}, first + Vec2<int>{x, y});
      }
    }
  }
};

struct OrthoLayers {
  RasterGrid grid;
  std::vector<OrthoLayer> layers;  // per view
};

// A cell is 8 of the orthophoto's pixels wide, or more where the layers would take too much memory.
OrthoLayers rectifyCoarsely(const SurfaceModel& surface, std::span<const OrthoView> views,
                            const ItemSource<LoadedView>& loaded, double pixel, const Progress& progress = {});

}  // namespace resurface

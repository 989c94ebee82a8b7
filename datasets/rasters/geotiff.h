// Writes cloud-optimised GeoTIFFs: tiled, compressed, and with overviews. Only a few tiles are in memory at a time.
#pragma once

#include "datasets/io/files.h"
#include "gpu/base/linear.h"
#include "gpu/launch/tasks.h"
#include "gpu/memory/image.h"

namespace resurface {

inline constexpr int kGeoTiffTile = 256;
inline constexpr float kNoHeight = -9999;

struct GeoTiffLayout {
  int width;
  int height;
  Vec2d corner;           // the outer corner of the top-left pixel
  Vec2d pixel;            // its sides; y falls from row to row
  std::string system{};   // a code or WKT; empty for none
  std::string unit{};     // of heights
  std::string remarks{};  // for the file's description
};

// Returns the tile whose top-left pixel is (x, y), cut off at the raster's border. Several threads call it at once,
// for tiles that lie close together.
template <class Pixel>
using TileSource = std::function<Image<Pixel>(int x, int y)>;

// Both return how many pixels have a value. The file is not written atomically.
size_t writeGeoTiff(const Path& path, const GeoTiffLayout& layout, const TileSource<Rgba>& colours,
                    const Progress& progress = {});
// NaN is written as kNoHeight.
size_t writeGeoTiff(const Path& path, const GeoTiffLayout& layout, const TileSource<float>& heights,
                    const Progress& progress = {});

}  // namespace resurface

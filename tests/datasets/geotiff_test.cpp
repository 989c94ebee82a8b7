#include "datasets/rasters/geotiff.h"

#include "densify/raster/raster_grid.h"
#include "gpu/context.h"
#include "tests/geotiff_reader.h"

namespace resurface {
namespace {

// Wider than one batch of tiles, and no multiple of one.
GeoTiffLayout wideLayout() { return {2201, 301, {500000, 4000000}, {0.5, 0.25}, "EPSG:32611", "m"}; }

template <class Pixel>
TileSource<Pixel> tilesOf(const std::function<Pixel(int, int)>& pixelAt) {
  return [pixelAt](int left, int top) {
    const RasterGrid tile =
        RasterGrid{{}, 1, wideLayout().width, wideLayout().height}.window(left, top, kGeoTiffTile, kGeoTiffTile);
    Image<Pixel> pixels(Device::Cpu, tile.width, tile.height);
    for (int i = 0; i < tile.width * tile.height; ++i)
      pixels.pixels.data()[i] = pixelAt(left + i % tile.width, top + i / tile.width);
    return pixels;
  };
}

TEST(GeoTiff, HoldsHeightsWithTheirPlaceAndOverviews) {
  const Scratch scratch;
  const auto ramp = [](int x, int y) { return x < 9 ? NAN : static_cast<float>(x + 4000 * y); };
  EXPECT_EQ(writeGeoTiff(scratch / "a.tif", wideLayout(), tilesOf<float>(ramp)), (2201 - 9) * 301);
  const ReadRaster<float> read(scratch / "a.tif");
  EXPECT_EQ(read.info["stac"]["proj:epsg"], 32611);
  EXPECT_EQ(read.info["metadata"]["IMAGE_STRUCTURE"]["COMPRESSION"], "DEFLATE");
  const nlohmann::json& band = read.info["bands"][0];
  EXPECT_EQ(band["block"], nlohmann::json({256, 256}));
  EXPECT_EQ(band["overviews"].size(), 4);
  EXPECT_EQ(band["noDataValue"], read(8, 0));
  EXPECT_EQ(read.at({500000 + 2200.5 * 0.5, 4000000 - 300.5 * 0.25}), ramp(2200, 300));
  const ReadRaster<float> half(scratch / "a.tif", "0");
  EXPECT_EQ(half(4, 0), 9 + 2000);
  EXPECT_EQ(half(1050, 140), 2100.5 + 4000 * 280.5);
  EXPECT_EQ(ReadRaster<float>(scratch / "a.tif", "3")(130, 17), 130 * 16 + 7.5 + 4000 * (17 * 16 + 7.5));
}

TEST(GeoTiff, HoldsColoursInTheSameBytesWithAnyThreads) {
  const Scratch scratch;
  const auto noise = [](int x, int y) { return x < 9 ? Rgba{} : bitCast<Rgba>(Random(x, y).bits() | 0xff000000U); };
  for (const int threads : {1, 5}) {
    const Context::Scope scope(Context(), threads);
    writeGeoTiff(scratch / (std::to_string(threads) + ".tif"), wideLayout(), tilesOf<Rgba>(noise));
  }
  EXPECT_TRUE(readFile(scratch / "1.tif") == readFile(scratch / "5.tif"));
  const ReadRaster<uint32_t> read(scratch / "5.tif");
  EXPECT_EQ(read.info["bands"][3]["colorInterpretation"], "Alpha");
  int wrong = 0;
  for (int i = 0; i < 2201 * 301; ++i)
    wrong += read(i % 2201, i / 2201) == bitCast<uint32_t>(noise(i % 2201, i / 2201)) ? 0 : 1;
  EXPECT_EQ(wrong, 0);
  // What is transparent does not darken an overview's edge.
  EXPECT_EQ(ReadRaster<Rgba>(scratch / "5.tif", "0")(4, 0).g, (noise(9, 0).g + noise(9, 1).g + 1) / 2);
}

}  // namespace
}  // namespace resurface

#include "datasets/rasters/geotiff.h"

#include <algorithm>

#include "datasets/rasters/gdal_file.h"

namespace resurface {
namespace {

struct ColourBands {
  using Pixel = Rgba;
  using Sample = uint8_t;
  static constexpr int kCount = 4;
  static constexpr GdalFile::Samples kType = GdalFile::Samples::Bytes;
  static constexpr std::array kOptions{"PREDICTOR=2", "PHOTOMETRIC=RGB", "ALPHA=YES"};
  static constexpr Pixel kEmpty{};

  static bool hasValue(Pixel pixel) { return pixel.a != 0; }
  static Sample sampleOf(Pixel pixel, int band) { return bitCast<std::array<Sample, 4>>(pixel)[band]; }
  // Of the `count` pixels that have a value.
  static Pixel meanOf(const std::array<Pixel, 4>& pixels, int count) {
    Vec3i sum{count / 2, count / 2, count / 2};
    for (const Pixel& pixel : pixels) sum += hasValue(pixel) ? Vec3i{pixel.r, pixel.g, pixel.b} : Vec3i{};
    const auto [r, g, b] = (sum / count).as<uint8_t>();
    return {r, g, b, 255};
  }
};

struct HeightBand {
  using Pixel = float;
  using Sample = float;
  static constexpr int kCount = 1;
  static constexpr GdalFile::Samples kType = GdalFile::Samples::Heights;
  static constexpr std::array kOptions{"PREDICTOR=3"};
  static constexpr Pixel kEmpty = NAN;

  static bool hasValue(Pixel pixel) { return !std::isnan(pixel); }
  static Sample sampleOf(Pixel pixel, int /*band*/) { return hasValue(pixel) ? pixel : kNoHeight; }
  static Pixel meanOf(const std::array<Pixel, 4>& pixels, int count) {
    double sum = 0;
    for (const Pixel pixel : pixels) sum += hasValue(pixel) ? pixel : 0;
    return static_cast<float>(sum / count);
  }
};

// Walks the pyramid of tiles depth first, so an overview's tile is made from its four while they are still at hand.
template <class Bands>
class PyramidWriter {
 public:
  using Pixel = typename Bands::Pixel;

  PyramidWriter(const Path& path, const GeoTiffLayout& layout, const TileSource<Pixel>& source,
                const Progress& progress)
      : file_(path), layout_(layout), source_(source), progress_(progress) {}

  size_t write() {
    int top = 0;
    while (tilesAt(top).x > 1 || tilesAt(top).y > 1) ++top;
    file_.create(layout_, Bands::kCount, Bands::kType, Bands::kOptions);
    file_.addOverviews(top);
    if (top < kBatchLevel) makeBatch(0, 0);
    writeTile(top, 0, 0);
    file_.close();
    return valueCount_;
  }

 private:
  static constexpr int kBatchLevel = 3;  // the tiles below one of this level are made together
  static constexpr int kBatchSide = 1 << kBatchLevel;
  static constexpr int kHalfTile = kGeoTiffTile / 2;
  static constexpr size_t kTilePixels = size_t{kGeoTiffTile} * kGeoTiffTile;

  [[nodiscard]] Vec2<int> tilesAt(int level) const {
    const auto tiles = [&](int pixels) { return ((pixels - 1) >> level) / kGeoTiffTile + 1; };
    return {tiles(layout_.width), tiles(layout_.height)};
  }

  // A tile as the file takes it, and its share of the next overview.
  struct Tile {
    std::vector<typename Bands::Sample> samples;  // band after band
    std::vector<Pixel> half;
    size_t valueCount = 0;
  };

  static Tile prepared(const ImageView<const Pixel>& pixels) {
    Tile tile{std::vector(kTilePixels * Bands::kCount, Bands::sampleOf(Bands::kEmpty, 0)),
              std::vector(kTilePixels / 4, Bands::kEmpty)};
    for (int y = 0; y < pixels.height; ++y) {
      for (int x = 0; x < pixels.width; ++x) {
        const Pixel pixel = pixels(x, y);
        tile.valueCount += Bands::hasValue(pixel) ? 1 : 0;
        for (int band = 0; band < Bands::kCount; ++band)
          tile.samples[band * kTilePixels + y * kGeoTiffTile + x] = Bands::sampleOf(pixel, band);
      }
    }
    for (int y = 0; y < pixels.height; y += 2) {
      for (int x = 0; x < pixels.width; x += 2) {
        const std::array block{pixels(x, y), pixels.clamped(x + 1, y), pixels.clamped(x, y + 1),
                               pixels.clamped(x + 1, y + 1)};
        const auto count = static_cast<int>(std::ranges::count_if(block, Bands::hasValue));
        if (count > 0) tile.half[y / 2 * kHalfTile + x / 2] = Bands::meanOf(block, count);
      }
    }
    return tile;
  }

  void makeBatch(int firstColumn, int firstRow) {
    gpu::forEachTask(batch_.size(), [&](size_t i) {
      const int column = firstColumn + static_cast<int>(i) % kBatchSide;
      const int row = firstRow + static_cast<int>(i) / kBatchSide;
      if (column < tilesAt(0).x && row < tilesAt(0).y)
        batch_[i] = prepared(source_(column * kGeoTiffTile, row * kGeoTiffTile).constView());
    });
  }

  // Writes it after all the tiles below it, and returns it halved.
  std::vector<Pixel> writeTile(int level, int column, int row) {
    Tile tile;
    if (level == kBatchLevel) makeBatch(column * kBatchSide, row * kBatchSide);
    if (level == 0) {
      tile = std::move(batch_[row % kBatchSide * kBatchSide + column % kBatchSide]);
      valueCount_ += tile.valueCount;
      if (progress_) progress_(++tilesDone_, static_cast<size_t>(tilesAt(0).x) * tilesAt(0).y);
    } else {
      std::vector pixels(kTilePixels, Bands::kEmpty);
      for (int k = 0; k < 4; ++k) {
        const Vec2<int> child{2 * column + k % 2, 2 * row + k / 2};
        if (child.x >= tilesAt(level - 1).x || child.y >= tilesAt(level - 1).y) continue;
        const std::vector<Pixel> half = writeTile(level - 1, child.x, child.y);
        for (int y = 0; y < kHalfTile; ++y)
          std::copy_n(&half[y * kHalfTile], kHalfTile,
                      &pixels[(k / 2 * kHalfTile + y) * kGeoTiffTile + k % 2 * kHalfTile]);
      }
      tile = prepared({pixels.data(), kGeoTiffTile, kGeoTiffTile});
    }
    for (int band = 0; band < Bands::kCount; ++band)
      file_.writeBlock(band, level, column, row, &tile.samples[band * kTilePixels]);
    return std::move(tile.half);
  }

  GdalFile file_;
  const GeoTiffLayout& layout_;
  const TileSource<Pixel>& source_;
  const Progress& progress_;
  std::array<Tile, size_t{kBatchSide} * kBatchSide> batch_{};
  size_t tilesDone_ = 0;
  size_t valueCount_ = 0;
};

}  // namespace

size_t writeGeoTiff(const Path& path, const GeoTiffLayout& layout, const TileSource<Rgba>& colours,
                    const Progress& progress) {
  return PyramidWriter<ColourBands>(path, layout, colours, progress).write();
}

size_t writeGeoTiff(const Path& path, const GeoTiffLayout& layout, const TileSource<float>& heights,
                    const Progress& progress) {
  return PyramidWriter<HeightBand>(path, layout, heights, progress).write();
}

}  // namespace resurface

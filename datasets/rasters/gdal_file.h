// A cloud-optimised GeoTIFF (COG) that is being written through GDAL, block by block. Its errors are thrown rather than
// printed.
#pragma once

#include <span>

#include "datasets/rasters/gdal_errors.h"
#include "datasets/rasters/geotiff.h"

namespace resurface {

// Use it on one thread.
class GdalFile {
 public:
  enum class Samples : uint8_t { Bytes, Heights };

  explicit GdalFile(Path path);
  GdalFile(const GdalFile&) = delete;
  GdalFile& operator=(const GdalFile&) = delete;
  ~GdalFile();

  void create(const GeoTiffLayout& layout, int bands, Samples samples, std::span<const char* const> ownOptions);
  // Empty ones, each half the one before.
  void addOverviews(int count);
  // Past GDAL's cache, whose size would decide the memory and the order of the file.
  void writeBlock(int index, int level, int column, int row, void* samples);
  // A COG has its overviews first, which are made last. So the blocks go into a draft, which this copies in that order.
  void close();

 private:
  void require(bool isDone) const;

  Path path_;
  Path draft_;
  GdalErrors errors_;
  std::vector<std::string> options_;
  void* dataset_ = nullptr;
};

}  // namespace resurface

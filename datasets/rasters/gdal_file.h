// A GeoTIFF that is being written through GDAL, block by block. Its errors are thrown rather than printed.
#pragma once

#include <span>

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
  void close();

 private:
  void require(bool isDone) const;

  Path path_;
  void* dataset_ = nullptr;
  std::string error_;
};

}  // namespace resurface

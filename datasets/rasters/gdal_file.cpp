#include "datasets/rasters/gdal_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <system_error>

#include "datasets/modules/gdal.h"
#include "gpu/base/error.h"
#include "gpu/launch/device.h"

namespace resurface {
namespace {

// With libtiff 4.5 and later, GDAL only prints some failed writes, and calls the truncated file written. So it writes
// through a virtual file system of ours, which keeps the first failure.
constexpr const char* kCheckedPrefix = "/vsiresurface/";
thread_local int firstFailure = 0;

bool noted(bool isDone) {
  if (!isDone && firstFailure == 0) firstFailure = errno;
  return isDone;
}

FILE* streamOf(void* file) { return static_cast<FILE*>(file); }

void installCheckedFiles() {
  VSIFilesystemPluginCallbacksStruct* calls = libGdal().VSIAllocFilesystemPluginCallbacksStruct();
  calls->open = [](void* /*data*/, const char* name, const char* mode) -> void* {
    FILE* stream = std::fopen(name, mode);
    noted(stream != nullptr || mode[0] == 'r');           // GDAL looks for files that need not exist
    if (stream != nullptr) std::setbuf(stream, nullptr);  // GDAL buffers, and a write must fail at once
    return stream;
  };
  calls->tell = [](void* file) { return static_cast<vsi_l_offset>(ftello(streamOf(file))); };
  calls->seek = [](void* file, vsi_l_offset offset, int from) {
    return fseeko(streamOf(file), static_cast<off_t>(offset), from);
  };
  calls->read = [](void* file, void* to, size_t size, size_t count) {
    return std::fread(to, size, count, streamOf(file));
  };
  calls->eof = [](void* file) { return std::feof(streamOf(file)); };
  calls->write = [](void* file, const void* from, size_t size, size_t count) {
    const size_t written = std::fwrite(from, size, count, streamOf(file));
    noted(written == count || size == 0);
    return written;
  };
  calls->flush = [](void* /*file*/) { return 0; };
  calls->truncate = [](void* file, vsi_l_offset size) {
    return noted(ftruncate(fileno(streamOf(file)), static_cast<off_t>(size)) == 0) ? 0 : -1;
  };
  calls->close = [](void* file) { return noted(std::fclose(streamOf(file)) == 0) ? 0 : -1; };
  libGdal().VSIInstallPluginHandler(kCheckedPrefix, calls);
  libGdal().VSIFreeFilesystemPluginCallbacksStruct(calls);
}

std::vector<const char*> listOf(const std::vector<std::string>& options) {
  std::vector<const char*> list(options.size() + 1);
  std::ranges::transform(options, list.begin(), [](const std::string& option) { return option.c_str(); });
  return list;
}

GDALRasterBandH bandOf(GDALDatasetH dataset, int index, int level) {
  GDALRasterBandH full = libGdal().GDALGetRasterBand(dataset, index + 1);
  return level == 0 ? full : libGdal().GDALGetOverview(full, level - 1);
}

}  // namespace

GdalFile::GdalFile(Path path) : path_(std::move(path)), draft_(path_.string() + "~") {
  static std::once_flag installed;
  std::call_once(installed, installCheckedFiles);
  firstFailure = 0;
}

GdalFile::~GdalFile() {
  if (dataset_ != nullptr) libGdal().GDALClose(dataset_);
  std::error_code absent;
  std::filesystem::remove(draft_, absent);
}

void GdalFile::create(const GeoTiffLayout& layout, int bands, Samples samples,
                      std::span<const char* const> ownOptions) {
  options_ = {"TILED=YES",
              "BLOCKXSIZE=256",
              "BLOCKYSIZE=256",
              "COMPRESS=DEFLATE",
              "ZLEVEL=1",
              "BIGTIFF=IF_SAFER",
              fmt::format("NUM_THREADS={}", gpu::threadCount())};
  options_.insert(options_.end(), ownOptions.begin(), ownOptions.end());
  dataset_ = libGdal().GDALCreate(libGdal().GDALGetDriverByName("GTiff"), (kCheckedPrefix + draft_.string()).c_str(),
                                  layout.width, layout.height, bands,
                                  samples == Samples::Bytes ? GDT_Byte : GDT_Float32, listOf(options_).data());
  require(dataset_ != nullptr);
  std::array transform{layout.corner.x, layout.pixel.x, 0.0, layout.corner.y, 0.0, -layout.pixel.y};
  libGdal().GDALSetGeoTransform(dataset_, transform.data());
  if (!layout.system.empty()) require(libGdal().GDALSetProjection(dataset_, layout.system.c_str()) == CE_None);
  if (!layout.remarks.empty())
    libGdal().GDALSetMetadataItem(dataset_, "TIFFTAG_IMAGEDESCRIPTION", layout.remarks.c_str(), nullptr);
  if (samples == Samples::Bytes) return;
  libGdal().GDALSetRasterNoDataValue(bandOf(dataset_, 0, 0), kNoHeight);
  libGdal().GDALSetRasterUnitType(bandOf(dataset_, 0, 0), layout.unit.c_str());
}

void GdalFile::addOverviews(int count) {
  std::vector<int> factors;
  for (int level = 1; level <= count; ++level) factors.push_back(1 << level);
  require(count == 0 || libGdal().GDALBuildOverviews(dataset_, "NONE", count, factors.data(), 0, nullptr, nullptr,
                                                     nullptr) == CE_None);
}

void GdalFile::writeBlock(int index, int level, int column, int row, void* samples) {
  require(libGdal().GDALWriteBlock(bandOf(dataset_, index, level), column, row, samples) == CE_None);
}

void GdalFile::close() {
  libGdal().GDALClose(std::exchange(dataset_, nullptr));
  require(true);
  constexpr int64_t kCacheBytes = 64 << 20;  // or it would take a share of all memory
  libGdal().GDALSetCacheMax64(kCacheBytes);
  dataset_ = libGdal().GDALOpenEx(draft_.c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr);
  require(dataset_ != nullptr);
  options_.emplace_back("COPY_SRC_OVERVIEWS=YES");
  GDALDatasetH copy =
      libGdal().GDALCreateCopy(libGdal().GDALGetDriverByName("GTiff"), (kCheckedPrefix + path_.string()).c_str(),
                               dataset_, 0, listOf(options_).data(), nullptr, nullptr);
  if (copy != nullptr) libGdal().GDALClose(copy);
  require(copy != nullptr);
}

void GdalFile::require(bool isDone) const {
  if (isDone && errors_.first().empty() && firstFailure == 0) return;
  const std::string cause = firstFailure != 0 ? std::generic_category().message(firstFailure)
                                              : fmt::format("GDAL says \"{}\"", printable(errors_.first()));
  throw Error(Error::Kind::OutOfResource,
              fmt::format("cannot write {}: {}. Check that the disk has room.", path_.filename().string(), cause));
}

}  // namespace resurface

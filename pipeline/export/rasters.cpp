// Orthophotos and height models.
#include <fmt/core.h>

#include "datasets/crs/coordinate_system.h"
#include "datasets/rasters/geotiff.h"
#include "densify/raster/orthophoto.h"
#include "gpu/context.h"
#include "pipeline/base/host_memory.h"
#include "pipeline/export/raster_site.h"

namespace resurface {
namespace {

// While this object lives, decoded photos take only so much memory, and are decoded again if need be.
struct PhotoCacheLimit {
  PhotoCacheLimit() {
    const auto given = static_cast<double>(Context::current().options().maxMemory);
    const double maximum = std::min({0x1p30, availableHostBytes() / 4, given > 0 ? given / 4 : INFINITY});
    limitCacheBytes(Device::Cpu, static_cast<size_t>(maximum));
  }
  PhotoCacheLimit(const PhotoCacheLimit&) = delete;
  PhotoCacheLimit& operator=(const PhotoCacheLimit&) = delete;
  ~PhotoCacheLimit() { limitCacheBytes(Device::Cpu, SIZE_MAX); }
};

size_t writeOrthophoto(const ExportJob& job, const Cameras& cameras, const SurfaceModel& surface,
                       const RasterGrid& grid, const GeoTiffLayout& layout) {
  const SparseModel model = cameras.local();
  const Photos photos(model.shots.size(), [&](size_t i) {
    LoadedPhoto photo = job.run.photo(i, model.intrinsicsOf(i));
    return HeldPhoto{std::make_shared<Image<Rgb>>(std::move(photo.pixels)),
                     std::make_shared<PhotoMask>(std::move(photo.mask))};
  });
  const PhotoCacheLimit limit;
  const Orthophoto orthophoto(surface, orthoViewsOf(model, photos, cameras.warps), grid.pixel,
                              job.console.progressOf("photos"));
  const TileSource<Rgba> colours = [&](int x, int y) {
    return orthophoto.paint(grid.window(x, y, kGeoTiffTile, kGeoTiffTile));
  };
  return writeGeoTiff(job.output, layout, colours, job.console.progressOf("tiles"));
}

size_t writeHeights(const ExportJob& job, const RasterSite& site, const RasterGrid& grid, const GeoTiffLayout& layout) {
  std::optional<Terrain> terrain;
  if (job.request.what == "dtm") terrain.emplace(site.surface.coarse(), groundOptionsOf(job, site.scale));
  const TileSource<float> heights = [&](int x, int y) {
    const RasterGrid window = grid.window(x, y, kGeoTiffTile, kGeoTiffTile);
    Image<float> tile = site.surface.heights(window);
    if (terrain) terrain->strip(window, tile);
    for (float& height : std::span(tile.pixels.data(), tile.pixels.size()))
      height = static_cast<float>(height / site.lengthPerUnit.z);
    return tile;
  };
  return writeGeoTiff(job.output, layout, heights, job.console.progressOf("tiles"));
}

}  // namespace

std::string exportRaster(ExportJob& job) {
  const Cameras cameras = denseCamerasOf(job.run);
  const RasterSite site = rasterSiteOf(job, cameras.model);
  const RasterGrid grid = rasterGridOf(job, site.surface);
  const std::string unit(isInMetres(job) ? job.unit.value_or(kMetre).symbol : "");
  const Vec3d& per = site.lengthPerUnit;
  const GeoTiffLayout layout{grid.width,
                             grid.height,
                             {grid.corner.x / per.x, grid.corner.y / per.y},
                             {grid.pixel / per.x, grid.pixel / per.y},
                             job.coordinateSystem,
                             per.z == 1 ? unit : nameOfUnit(per.z),
                             job.heights.empty() ? "" : "Heights: " + job.heights};
  const size_t covered = showsColours(job) ? writeOrthophoto(job, cameras, site.surface, grid, layout)
                                           : writeHeights(job, site, grid, layout);
  if (covered == 0) refuseRaster(job, "no pixel falls on a surface that the photos show. Give a finer --resolution");
  const std::map<std::string_view, std::string_view> titles{
      {"ortho", "an orthophoto"}, {"dsm", "a surface model"}, {"dtm", "a terrain model"}, {"plan", "a plan"}};
  return fmt::format("{} of {} x {} pixels of {:g} {}", titles.at(job.request.what), grid.width, grid.height,
                     grid.pixel, unit.empty() ? "units" : unit);
}

}  // namespace resurface

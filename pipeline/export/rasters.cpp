// Orthophotos and height models.
#include <fmt/core.h>

#include "datasets/clouds/ply.h"
#include "datasets/meshes/model_files.h"
#include "datasets/rasters/geotiff.h"
#include "densify/raster/facade.h"
#include "densify/raster/orthophoto.h"
#include "geometry/camera/rotation.h"
#include "gpu/context.h"
#include "pipeline/base/host_memory.h"
#include "pipeline/export/georeference.h"
#include "pipeline/export/ground.h"
#include "pipeline/store/product_table.h"

namespace resurface {
namespace {

[[noreturn]] void refuseRaster(const ExportJob& job, const std::string& causeAndRemedy) {
  throw Error(Error::Kind::BadInput,
              fmt::format("{} cannot be made: {}.", job.request.output.string(), causeAndRemedy));
}

// About the run's local origin, like the cameras of the dense stages.
HostMesh localMeshOf(const ExportJob& job) {
  const Path path = job.run.product("mesh.ply");
  const Vec3d origin = job.run.worldFrame().localOrigin;
  std::optional<HostMesh> mesh = readWrittenPly(path, origin);
  if (!mesh) {
    // It may have been cleaned in another program.
    auto [table, faces] = readPlyMesh(path);
    requireProductColumns(table, path);
    mesh = {std::vector<Vertex>(table.rowCount()), std::move(faces)};
    for (size_t row = 0; row < table.rowCount(); ++row) {
      const Vec3f position = mesh->vertices[row].position = (tripleAt(table, 0, row) - origin).as<float>();
      if (!std::isfinite(norm(position))) mesh->faces.clear();
    }
  }
  if (mesh->faces.empty()) refuseRaster(job, path.string() + " is damaged or has no faces. Run resurface again");
  return std::move(*mesh);
}

// The rotation after which the raster looks down z.
Mat3d ownViewOf(const ExportJob& job, const HostMesh& mesh, const SparseModel& model) {
  const Vec3d up = job.run.worldFrame().up;
  if (job.request.facade) {
    const std::optional<Vec3d> normal = mainWallNormal(mesh, up);
    if (!normal) refuseRaster(job, "the model has no upright wall. Drop --facade");
    return frameAlong(*normal, cross(up, *normal));
  }
  double downward = 0;
  const std::vector<uint32_t> photos = model.registeredPhotos();
  for (const uint32_t photo : photos) downward -= dot(model.camera(photo).pose.rotation.z, up);
  if (downward < 0.25 * static_cast<double>(photos.size()))
    job.console.line("warning: the photos look sideways, and the raster looks down. For a wall, give --facade.");
  return rotationToZUp(up);
}

// The map has one unit on all its axes: metres if there is a coordinate system, and otherwise the export's.
struct RasterSite {
  SurfaceModel surface;
  ViewingScale scale;
  Vec3d lengthPerUnit;  // of the file's x, y and z
};

RasterSite rasterSiteOf(ExportJob& job, const SparseModel& model) {
  const std::optional<Reprojection> way = enterCoordinateSystem(job);
  if (way && way->target().kind == CoordinateSystem::Kind::Geocentric)
    refuseRaster(job, way->target().title() + " has no plane to draw on. Give --crs a projected system");
  const HostMesh mesh = localMeshOf(job);
  if (!way) job.rotation = ownViewOf(job, mesh, model);
  const Vec3d unit = way ? way->metresPerUnit() : Vec3d{1, 1, 1};
  Box box = Box::empty();
  for (const Vertex& vertex : mesh.vertices) box.include(vertex.position);
  const MapFrame frame = MapFrame::fitted(box, [&](std::span<Vec3d> points) {
    for (Vec3d& point : points) point = job.rotation * (point + job.run.worldFrame().localOrigin) * job.scale;
    if (way) way->apply(points);
    for (Vec3d& point : points) point = {point.x * unit.x, point.y * unit.y, point.z * unit.z};
  });
  const Vec3d middle = ((box.low + box.high) / 2).as<double>();
  const ViewingScale inModel = ViewingScale::of(model);
  const ViewingScale scale =
      inModel.times(norm(frame.toMap(middle + Vec3d{inModel.distance, 0, 0}) - frame.toMap(middle)) / inModel.distance);
  if (!(frame.worstError < scale.groundPixel))
    refuseRaster(job, "the coordinate system is torn or too distorted at this site. Give --crs another");
  // Trees and water leave gaps at a mesh's boundary. An orthophoto fills them, but a height model should not guess.
  const double widestMouth = job.request.what == "ortho" ? scale.distance / 5 : 0;
  return {{mesh, frame, scale.groundPixel, widestMouth}, scale, unit};
}

RasterGrid rasterGridOf(const ExportJob& job, const SurfaceModel& surface) {
  constexpr double kMaxPixels = 2e10;
  constexpr double kMaxMagnification = 100;
  // Depth is found by patches, so heights hold less detail than colours.
  const double usual = std::stod(fmt::format("{:.2g}", surface.groundPixel())) * (job.request.what == "ortho" ? 1 : 2);
  const double asked = job.request.resolution * job.unit.value_or(kMetre).perMetre;
  const RasterGrid grid = RasterGrid::covering(surface.extent(), asked > 0 ? asked : usual);
  if (1.0 * grid.width * grid.height > kMaxPixels || grid.pixel * kMaxMagnification < usual) {
    refuseRaster(job,
                 fmt::format("it would have {} x {} pixels of {:g}, where the photos resolve {:.2g}. Give a coarser "
                             "--resolution",
                             grid.width, grid.height, grid.pixel, surface.groundPixel()));
  }
  return grid;
}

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
                             per.z == 1 ? unit : (magnitude(per.z - 0.3048) < 1e-5 ? "ft" : ""),
                             job.heights.empty() ? "" : "Heights: " + job.heights};
  const std::string& what = job.request.what;
  const size_t covered = what == "ortho" ? writeOrthophoto(job, cameras, site.surface, grid, layout)
                                         : writeHeights(job, site, grid, layout);
  if (covered == 0) refuseRaster(job, "no pixel falls on a surface that the photos show. Give a finer --resolution");
  return fmt::format("{} of {} x {} pixels of {:g} {}",
                     what == "ortho" ? "an orthophoto" : (what == "dsm" ? "a surface model" : "a terrain model"),
                     grid.width, grid.height, grid.pixel, unit.empty() ? "units" : unit);
}

}  // namespace resurface

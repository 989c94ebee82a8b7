#include "pipeline/export/raster_site.h"

#include <fmt/core.h>

#include "datasets/clouds/ply.h"
#include "datasets/meshes/model_files.h"
#include "densify/raster/facade.h"
#include "densify/raster/section.h"
#include "geometry/camera/rotation.h"
#include "pipeline/export/georeference.h"
#include "pipeline/store/product_table.h"

namespace resurface {
namespace {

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
  if (job.request.what != "plan" && downward < 0.25 * static_cast<double>(photos.size()))
    job.console.line("warning: the photos look sideways, and the raster looks down. For a wall, give --facade.");
  return rotationToZUp(up);
}

}  // namespace

void refuseRaster(const ExportJob& job, const std::string& causeAndRemedy) {
  throw Error(Error::Kind::BadInput,
              fmt::format("{} cannot be made: {}.", job.request.output.string(), causeAndRemedy));
}

std::vector<Vec3d> MeshOnMap::vertices() const {
  std::vector<Vec3d> onMap;
  onMap.reserve(mesh.vertices.size());
  for (const Vertex& vertex : mesh.vertices) onMap.push_back(frame.toMap(vertex.position.as<double>()));
  return onMap;
}

MeshOnMap meshOnMapOf(ExportJob& job, const SparseModel& model) {
  const std::optional<Reprojection> way = enterCoordinateSystem(job);
  if (way && way->target().kind == CoordinateSystem::Kind::Geocentric)
    refuseRaster(job, way->target().title() + " has no plane to draw on. Give --crs a projected system");
  HostMesh mesh = localMeshOf(job);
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
  const double mapScale =
      way && job.run.worldFrame().geodeticOrigin ? scale.distance / (inModel.distance * job.scale) : 1;
  return {{scale, unit, mapScale}, std::move(mesh), frame};
}

RasterSite rasterSiteOf(ExportJob& job, const SparseModel& model) {
  const MeshOnMap map = meshOnMapOf(job, model);
  // Trees and water leave gaps at a mesh's boundary. An orthophoto fills them, but a height model should not guess.
  const double widestMouth = job.request.what == "ortho" ? map.scale.distance / 5 : 0;
  const double ceiling = job.request.what == "plan" ? planHeightOf(job, map, map.vertices()) : INFINITY;
  return {static_cast<const MapMeasures&>(map),
          {map.mesh, map.frame, map.scale.groundPixel, widestMouth, static_cast<float>(ceiling)}};
}

double planHeightOf(const ExportJob& job, const MeshOnMap& map, std::span<const Vec3d> vertices) {
  constexpr double kUsualMetres = 1.2;
  constexpr double kFloorPixels = 8;
  if (job.request.at == 0 && !isInMetres(job))
    refuseRaster(job, "the true size is not known. Set the scale, or give --at a height in the run's own unit");
  if (!isInMetres(job))
    job.console.line("warning: the true size is not known, so --at and the plan are in the run's own unit.");
  const std::optional<double> found = floorHeightOf(vertices, map.mesh.faces, kFloorPixels * map.scale.groundPixel);
  if (!found) refuseRaster(job, "the model has no level floor to measure from. Level it in `resurface view`");
  const double height =
      *found + (job.request.at > 0 ? job.request.at : kUsualMetres) * job.unit.value_or(kMetre).perMetre;
  job.console.line(fmt::format("The floor is at a height of {:.3f}, and the cut at {:.3f}.",
                               *found / map.lengthPerUnit.z, height / map.lengthPerUnit.z));
  return height;
}

RasterGrid rasterGridOf(const ExportJob& job, const SurfaceModel& surface) {
  constexpr double kMaxPixels = 2e10;
  constexpr double kMaxMagnification = 100;
  // Depth is found by patches, so heights hold less detail than colours.
  const double usual = std::stod(fmt::format("{:.2g}", surface.groundPixel())) * (showsColours(job) ? 1 : 2);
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

}  // namespace resurface

// Points as LAS or LAZ, with their coordinate system and the ground class.
#include <fmt/core.h>

#include "datasets/clouds/las.h"
#include "datasets/meshes/model_files.h"
#include "densify/raster/surface_model.h"
#include "pipeline/export/georeference.h"
#include "pipeline/export/ground.h"
#include "pipeline/store/product_table.h"

namespace resurface {
namespace {

std::vector<LasClass> classesOf(const ExportJob& job, std::vector<Vec3d> points) {
  if (points.empty()) return {};
  const ViewingScale scale = ViewingScale::of(denseCamerasOf(job.run).model).times(job.scale);
  const GroundOptions options = groundOptionsOf(job, scale);
  const Mat3d upright = rotationToZUp(job.run.worldFrame().up);
  Extent extent;
  for (Vec3d& point : points) {
    point = upright * point;
    extent.include(planOf(point));
  }
  const Terrain terrain(lowestSurfaceOf(points, coarseGridOver(extent, scale.groundPixel), options.tolerance), options);
  return gpu::collect<LasClass>(points.size(), [&](size_t i, std::vector<LasClass>& classes) {
    const LasClass other = terrain.isFarBelow(points[i]) ? LasClass::LowNoise : LasClass::Unclassified;
    classes.push_back(terrain.isGround(points[i]) ? LasClass::Ground : other);
  });
}

}  // namespace

std::string exportLas(ExportJob& job) {
  if (job.format == "laz") requireLaszip();
  const std::optional<Reprojection> way = enterCoordinateSystem(job);
  std::vector<Vec3d> positions;
  std::vector<Rgb> colours;
  {
    const PointTable table = readPointTable(job.run.product("points.ply"));
    requireProductColumns(table, job.run.product("points.ply"));
    for (size_t row = 0; row < table.rowCount(); ++row) {
      positions.push_back(tripleAt(table, 0, row) * job.scale);
      colours.push_back(colourAt(table, row));
    }
  }
  const std::vector<LasClass> classes = classesOf(job, positions);
  LasCloud cloud{positions, colours, classes};
  if (way) {
    way->apply(positions);
    cloud.wkt = way->target().wkt1WithHeightsIn(way->metresPerUnit().z);
    cloud.isInDegrees = way->target().kind == CoordinateSystem::Kind::Geographic;
  }
  if (!way) job.console.line("warning: the model is not placed on the Earth, so the file has no coordinate system.");
  if (job.format == "laz") {
    writeLaz(job.output, cloud);
  } else {
    writeLas(job.output, cloud);
  }
  return fmt::format("{} points, {} of them ground and {} noise,", positions.size(),
                     std::ranges::count(classes, LasClass::Ground), std::ranges::count(classes, LasClass::LowNoise));
}

}  // namespace resurface

// A floor plan as lines.
#include <fmt/core.h>

#include "datasets/vectors/plan_file.h"
#include "densify/raster/section.h"
#include "pipeline/export/raster_site.h"

namespace resurface {

std::string exportPlan(ExportJob& job) {
  if (job.format == "geotiff") return exportRaster(job);
  const MeshOnMap map = meshOnMapOf(job, denseCamerasOf(job.run).model);
  const std::vector<Vec3d> vertices = map.vertices();
  const double height = planHeightOf(job, map, vertices);
  Plan plan{sectionOf(vertices, map.mesh.faces, height, map.scale.groundPixel / 4), std::nullopt};
  if (plan.lines.empty()) refuseRaster(job, "the cut at that height meets nothing. Give a lower --at");
  const Vec3d& per = map.lengthPerUnit;
  for (Polyline& line : plan.lines) {
    for (Vec2d& point : line) point = {point.x / per.x, point.y / per.y};
  }
  if (isInMetres(job) && per.x == 1) plan.unit = job.unit.value_or(kMetre);
  std::string summary = fmt::format("a plan of {} line{}", plan.lines.size(), plan.lines.size() == 1 ? "" : "s");
  if (job.format == "dxf") {
    writePlanAsDxf(job.output, plan);
    return summary;
  }
  const double reduction = writePlanAsSvg(job.output, plan);
  return plan.unit ? fmt::format("{} at 1:{:g}", summary, reduction) : summary;
}

}  // namespace resurface

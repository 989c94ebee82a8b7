// Contour lines of the terrain or the surface.
#include <fmt/core.h>

#include "datasets/vectors/contour_file.h"
#include "densify/raster/smoothing.h"
#include "geometry/round_number.h"
#include "geometry/statistics.h"
#include "gpu/launch/tasks.h"
#include "pipeline/export/raster_site.h"

namespace resurface {
namespace {

// In the file's unit of height.
HeightGrid smoothHeightsOf(const ExportJob& job, const RasterSite& site) {
  constexpr double kMaxCells = 25e6;
  constexpr int kRowsAtOnce = 64;
  const Extent& extent = site.surface.extent();
  const double cell = job.request.resolution > 0 ? job.request.resolution * job.unit.value_or(kMetre).perMetre
                                                 : 2 * site.scale.groundPixel;
  const RasterGrid grid =
      RasterGrid::covering(extent, std::max({cell, site.scale.groundPixel, std::sqrt(extent.area() / kMaxCells)}));
  std::optional<Terrain> terrain;
  if (job.request.surface != "dsm") terrain.emplace(site.surface.coarse(), groundOptionsOf(job, site.scale));
  Image<float> heights(Device::Cpu, grid.width, grid.height);
  gpu::forEachTask((grid.height - 1) / kRowsAtOnce + 1,
                   [&](size_t band) {
                     const int top = static_cast<int>(band) * kRowsAtOnce;
                     const RasterGrid window = grid.window(0, top, grid.width, kRowsAtOnce);
                     Image<float> rows = site.surface.heights(window);
                     if (terrain) terrain->strip(window, rows);
                     std::ranges::transform(
                         std::span(rows.pixels.data(), rows.pixels.size()), &heights.view()(0, top),
                         [&](float height) { return static_cast<float>(height / site.lengthPerUnit.z); });
                   },
                   job.console.progressOf("heights"));
  return {grid, smoothed(heights)};
}

double intervalOf(const ExportJob& job, const RasterSite& site, const Image<float>& heights) {
  constexpr double kUsualLevels = 30;
  constexpr double kMaxLevels = 2000;
  std::vector<double> sample;
  for (size_t i = 0; i < heights.pixels.size(); i += heights.pixels.size() / 100000 + 1) {
    if (!std::isnan(heights.pixels.data()[i])) sample.push_back(heights.pixels.data()[i]);
  }
  if (sample.empty()) refuseRaster(job, "no cell falls on the surface. Give a finer --resolution");
  const double relief = quantile(sample, 0.99) - quantile(sample, 0.01);
  // Closer ones would trace the noise.
  if (job.request.interval == 0)
    return roundNumberFrom(greater(relief / kUsualLevels, 4 * site.scale.groundPixel / site.lengthPerUnit.z));
  // To five digits, so that a foot is one US survey foot too.
  const double asked = std::stod(
      fmt::format("{:.5g}", job.request.interval * job.unit.value_or(kMetre).perMetre / site.lengthPerUnit.z));
  if (relief / asked > kMaxLevels)
    refuseRaster(job, fmt::format("its relief of {:.3g} would take over {} levels. Give a larger --interval", relief,
                                  kMaxLevels));
  return asked;
}

}  // namespace

std::string exportContours(ExportJob& job) {
  const RasterSite site = rasterSiteOf(job, denseCamerasOf(job.run).model);
  const auto [grid, heights] = smoothHeightsOf(job, site);
  const double interval = intervalOf(job, site, heights);
  const Vec3d& per = site.lengthPerUnit;
  const ContourLayout layout{{grid.corner.x / per.x, grid.corner.y / per.y},
                             {grid.pixel / per.x, grid.pixel / per.y},
                             interval,
                             job.coordinateSystem,
                             job.heights.empty() ? "" : "Heights: " + job.heights};
  const size_t count = writeContours(job.output, job.format, layout, heights);
  if (count == 0) {
    const std::string reason =
        fmt::format("the surface crosses no multiple of {:g}. Give a smaller --interval", interval);
    if (job.request.interval != 0) refuseRaster(job, reason);
    job.console.line(fmt::format("warning: the site is flat within its noise, so there are no contours: {}.", reason));
  }
  return fmt::format("{} contours of the {}, {:g} apart,", count, job.request.surface == "dsm" ? "surface" : "terrain",
                     interval);
}

}  // namespace resurface

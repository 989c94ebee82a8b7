#include "pipeline/export/georeference.h"

#include <fmt/core.h>

#include "gpu/base/error.h"

namespace resurface {
namespace {

Reprojection reprojectionOf(const ExportJob& job) {
  const WorldFrame frame = job.run.worldFrame();
  const std::string& own = job.run.report().crs;
  const std::string& asked = job.request.crs.empty() ? own : job.request.crs;
  if (const std::optional<GeoPosition>& origin = frame.geodeticOrigin)
    return {*origin, asked.empty() ? CoordinateSystem::utmAt(*origin) : CoordinateSystem::named(asked)};
  if (frame.coordinateSystem != WorldFrame::CoordinateSystem::Given) {
    throw Error(Error::Kind::BadInput,
                fmt::format("--crs needs a model that is placed on the Earth, and {} is not. Drop --crs to export in "
                            "the model's own frame, or run with GPS or control points.",
                            job.run.path().string()));
  }
  const CoordinateSystem system = CoordinateSystem::named(asked);
  if (!own.empty()) return {CoordinateSystem::named(own), frame.localOrigin * job.scale, system};
  Reprojection same(system, frame.localOrigin * job.scale, system);
  job.console.line("warning: the given cameras state no coordinate system, and are taken to be in this one.");
  return same;
}

std::string heightsOf(const Reprojection& way, const WorldFrame& frame) {
  using Evidence = WorldFrame::Evidence;
  const CoordinateSystem& system = way.target();
  if (system.kind == CoordinateSystem::Kind::Geocentric) return "none, as z runs along the Earth's axis";
  const std::string_view source = frame.originFrom == Evidence::Gps            ? "the photos' GPS altitudes"
                                  : frame.originFrom == Evidence::GivenCameras ? "those of the given cameras"
                                                                               : "those of the control points";
  const std::string unit =
      way.metresPerUnit().z == 1 ? "metres" : fmt::format("units of {:.7g} m", way.metresPerUnit().z);
  if (system.heights.empty()) return fmt::format("{}, unchanged, in {}", source, unit);
  if (magnitude(way.heightChange()) < 5e-4)
    return fmt::format("{}, unchanged, taken as {}, in {}", source, system.heights, unit);
  return fmt::format("{}, in {}: {}, taken as ellipsoidal and changed by {:+.3f} m", system.heights, unit, source,
                     way.heightChange());
}

}  // namespace

bool isInCoordinateSystem(const ExportRequest& request, std::string_view format, const RunFolder& run) {
  if (request.facade) return false;
  const WorldFrame frame = run.worldFrame();
  const bool hasSystem = frame.geodeticOrigin ||
                         (frame.coordinateSystem == WorldFrame::CoordinateSystem::Given && !run.report().crs.empty());
  return !request.crs.empty() || (hasSystem && (format == "las" || format == "laz" || format == "geotiff"));
}

std::optional<Reprojection> enterCoordinateSystem(ExportJob& job) {
  if (!isInCoordinateSystem(job.request, job.format, job.run)) return std::nullopt;
  Reprojection way = reprojectionOf(job);
  for (const std::string& warning : way.warnings()) job.console.line("warning: " + warning);
  job.epsg = way.target().epsg();
  job.coordinateSystem = way.target().definition;
  job.heights = heightsOf(way, job.run.worldFrame());
  job.console.line(fmt::format("Coordinate system: {}. Heights: {}.", way.target().title(), job.heights));
  return way;
}

}  // namespace resurface

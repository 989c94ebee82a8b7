#include "pipeline/export/georeference.h"

#include <fmt/core.h>

#include "gpu/base/error.h"

namespace resurface {
namespace {

Reprojection reprojectionOf(const ExportJob& job) {
  const WorldFrame frame = job.run.worldFrame();
  const std::string& own = job.run.report().crs;
  const std::string& asked = job.request.crs.empty() ? own : job.request.crs;
  if (const std::optional<GeoPosition>& origin = frame.geodeticOrigin) {
    const CoordinateSystem target = asked.empty() ? CoordinateSystem::utmAt(*origin) : CoordinateSystem::named(asked);
    const std::string& surveyed = job.run.report().controlCrs;
    const bool isWayBack = !surveyed.empty() && CoordinateSystem::named(surveyed).definition == target.definition;
    Reprojection way(*origin, target, isWayBack);
    if (const double unit = job.run.report().controlHeightUnit;
        isWayBack && unit > 0 && target.kind == CoordinateSystem::Kind::Projected)
      way.setHeightUnit(unit);
    return way;
  }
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

// A model with a geodetic origin is kept in WGS 84, so control points have come one way, and the export goes another.
DatumShift datumShiftOf(const RunFolder& run, const Reprojection& way) {
  const RunReport& report = run.report();
  const auto toTargetFrom = [&](const std::string& name) {
    return DatumShift::between(CoordinateSystem::named(name), way.target(), way.site());
  };
  if (!run.worldFrame().geodeticOrigin) return report.crs.empty() ? DatumShift{} : toTargetFrom(report.crs);
  if (report.controlCrs.empty()) return toTargetFrom("EPSG:4326");
  if (toTargetFrom(report.controlCrs).accuracy == 0) return {};  // on one datum, the two ways cancel
  const DatumShift there = DatumShift::between(
      CoordinateSystem::named(report.controlCrs),
      CoordinateSystem::named(way.target().heights.empty() ? "EPSG:4326" : "EPSG:4979"), way.site());
  const DatumShift onward = toTargetFrom("EPSG:4326");
  return {there.accuracy + onward.accuracy, there.missingGrid.empty() ? onward.missingGrid : there.missingGrid};
}

void weighDatumShift(const Reprojection& way, ExportJob& job) {
  const auto [accuracy, grid] = datumShiftOf(job.run, way);
  job.datumAccuracy = accuracy;
  if (accuracy == 0) return;
  const std::string finding =
      fmt::format("the change of datum to {} is {}", way.target().title(),
                  std::isinf(accuracy) ? "of unknown accuracy" : fmt::format("accurate to {:.3g} m", accuracy));
  if (grid.empty()) return job.console.line(fmt::format("By PROJ's figure, {}.", finding));
  const std::string remedy = fmt::format("Install PROJ's grid {}, as projsync does{}.", grid,
                                         job.format == "3d-tiles" ? "" : ", or name another system");
  const std::optional<double> own = job.run.report().accuracyMetres;
  if (!own || accuracy <= *own)
    return job.console.line(fmt::format("warning: for lack of a grid, {}. {}", finding, remedy));
  throw Error(Error::Kind::BadInput,
              fmt::format("for lack of a grid, {}, and the model in {} is accurate to {:.2g} m. {}", finding,
                          job.run.path().string(), *own, remedy));
}

std::string heightsOf(const Reprojection& way, const WorldFrame& frame) {
  using Evidence = WorldFrame::Evidence;
  const CoordinateSystem& system = way.target();
  const std::string_view source = frame.originFrom == Evidence::Gps            ? "the photos' GPS altitudes"
                                  : frame.originFrom == Evidence::GivenCameras ? "those of the given cameras"
                                                                               : "those of the control points";
  if (system.kind == CoordinateSystem::Kind::Geocentric)
    return fmt::format("{}, taken as ellipsoidal unless their own system says otherwise", source);
  const std::string unit = way.metresPerUnit().z == 1 ? "metres" : "the " + nameOfUnit(way.metresPerUnit().z);
  if (system.heights.empty()) return fmt::format("{}, unchanged, in {}", source, unit);
  if (magnitude(way.heightChange()) < 5e-4)
    return fmt::format("{}, unchanged, taken as {}, in {}", source, system.heights, unit);
  return fmt::format("{}, in {}: {}, taken as ellipsoidal and changed by {:+.3f} m", system.heights, unit, source,
                     way.heightChange());
}

}  // namespace

bool isMapFormat(std::string_view format) {
  return std::ranges::count(std::array{"las", "laz", "geotiff", "gpkg", "geojson", "dxf"}, format) > 0;
}

bool isInCoordinateSystem(const ExportRequest& request, std::string_view format, const RunFolder& run) {
  if (request.facade) return false;
  const WorldFrame frame = run.worldFrame();
  const bool hasSystem = frame.geodeticOrigin ||
                         (frame.coordinateSystem == WorldFrame::CoordinateSystem::Given && !run.report().crs.empty());
  return !request.crs.empty() || (hasSystem && isMapFormat(format));
}

std::optional<Reprojection> enterCoordinateSystem(ExportJob& job) {
  if (!isInCoordinateSystem(job.request, job.format, job.run)) return std::nullopt;
  Reprojection way = reprojectionOf(job);
  weighDatumShift(way, job);
  for (const std::string& warning : way.warnings()) job.console.line("warning: " + warning);
  const CoordinateSystem& target = way.target();
  if (!job.request.units.empty() && (target.kind == CoordinateSystem::Kind::Geographic || target.unit != 1)) {
    throw Error(Error::Kind::BadInput,
                fmt::format("{} is not in metres, and sets the unit itself. Drop --units, or name another system.",
                            target.title()));
  }
  job.coordinateSystem = way.target().definition;
  job.heights = heightsOf(way, job.run.worldFrame());
  job.console.line(fmt::format("Coordinate system: {}. Heights: {}.", way.target().title(), job.heights));
  return way;
}

}  // namespace resurface

#include "pipeline/export/units.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gpu/base/error.h"
#include "pipeline/export/georeference.h"

namespace resurface {
namespace {

constexpr std::string_view kHowToScale =
    "Give a distance in metres with --scale PHOTO PHOTO DISTANCE, or set the scale in `resurface view`.";

// Slicers take an STL to be in millimetres.
bool isForPrinting(std::string_view format) { return format == "3mf" || format == "stl"; }

LengthUnit unitNamed(const std::string& symbol) {
  const auto* unit = std::ranges::find(kLengthUnits, symbol, &LengthUnit::symbol);
  if (unit != kLengthUnits.end()) return *unit;
  throw Error(Error::Kind::BadInput, fmt::format("--units: {} is not known. Give one of {}.", printable(symbol),
                                                 fmt::join(exportUnitNames(), ", ")));
}

void requireFormatTakes(const LengthUnit& unit, const ExportRequest& request, std::string_view format,
                        const RunFolder& run) {
  if (unit.symbol == kMetre.symbol) return;
  const auto refuseUnit = [&](std::string_view cause, std::string_view remedy) {
    throw Error(Error::Kind::BadInput, fmt::format("{} cannot be in {}: {}. Drop --units, or {}.",
                                                   request.output.string(), unit.symbol, cause, remedy));
  };
  if (format == "3d-tiles") refuseUnit("3D Tiles are always in metres", "export to .obj");
  if (format == "glb") refuseUnit("GLB is always in metres", "export to .obj or .usdz");
  if (isInCoordinateSystem(request, format, run))
    refuseUnit("its coordinate system sets the unit", "export to .ply without --crs");
}

}  // namespace

std::vector<std::string> exportUnitNames() {
  std::vector<std::string> names;
  names.reserve(kLengthUnits.size());
  for (const LengthUnit& unit : kLengthUnits) names.emplace_back(unit.symbol);
  return names;
}

std::optional<LengthUnit> exportUnitOf(const ExportJob& job) {
  using Units = WorldFrame::Units;
  const ExportRequest& request = job.request;
  const RunFolder& run = job.run;
  const std::string_view format = job.format;
  const Units known = job.hasUsersScale ? Units::Metres : run.worldFrame().units;
  if (request.units.empty()) {
    if (known == Units::Metres) return isForPrinting(format) ? std::optional(kMillimetre) : std::nullopt;
    if (isForPrinting(format) || format == "usdz") {
      job.console.line(
          fmt::format("warning: the true size is not known, so each unit of the run becomes a {}. {}",
                      isForPrinting(format) ? "millimetre" : "metre",
                      known == Units::Given ? "If the given cameras are in metres, give --units." : kHowToScale));
    }
    return std::nullopt;
  }
  const LengthUnit unit = unitNamed(request.units);
  requireFormatTakes(unit, request, format, run);
  if (known == Units::Arbitrary) {
    throw Error(Error::Kind::BadInput, fmt::format("--units needs a true scale, and that of {} is arbitrary. {}",
                                                   run.path().string(), kHowToScale));
  }
  if (known == Units::Given)
    job.console.line("warning: the given cameras state no unit, and are taken to be in metres.");
  return unit;
}

}  // namespace resurface

#include "pipeline/project/table_system.h"

#include <fmt/core.h>

#include "datasets/crs/coordinate_system.h"
#include "gpu/base/error.h"

namespace resurface {
namespace {

bool isInAngles(const std::string& system) {
  return lowerCase(system) != "local" && CoordinateSystem::named(system).kind == CoordinateSystem::Kind::Geographic;
}

std::string systemAmong(const std::vector<std::string>& titles) {
  for (const std::string& title : titles) {
    try {
      CoordinateSystem::named(title);
      return title;
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::BadInput) throw;
    }
  }
  return {};
}

}  // namespace

std::string systemOf(const SurveyTable& table, const std::string& otherwise) try {
  const TableFrame& frame = table.frame();
  std::string system = frame.system.empty() ? systemAmong(frame.titles) : frame.system;
  const bool isOwn = !system.empty();
  if (!isOwn) system = otherwise;
  if ((system.empty() && frame.hasDegreesToo) ||
      (frame.isInDegrees && !isOwn && (system.empty() || !isInAngles(system))))
    return "EPSG:4326";
  if (system.empty()) {
    throw Error(Error::Kind::BadInput,
                "it names no coordinate system. Start it with a line such as EPSG:32611, or \"local\" for metres in a "
                "frame of its own.");
  }
  if (frame.isInDegrees && !isInAngles(system)) {
    throw Error(Error::Kind::BadInput, fmt::format("its headings say degrees, and {} has none. Correct one of the two.",
                                                   printable(system.substr(0, 100))));
  }
  const int epsg = lowerCase(system) == "local" ? 0 : CoordinateSystem::named(system).epsg();
  return epsg == 0 ? system : fmt::format("EPSG:{}", epsg);
} catch (const Error& error) {
  throw Error(error.kind(), fmt::format("{}: {}", table.path().string(), error.what()));
}

bool needsDegrees(const SurveyTable& table, const std::string& system) {
  return table.frame().hasDegreesToo && isInAngles(system);
}

}  // namespace resurface

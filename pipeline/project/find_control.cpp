#include "pipeline/project/find_control.h"

#include <fmt/core.h>

#include "datasets/crs/coordinate_system.h"
#include "datasets/io/file_digest.h"
#include "gpu/base/digest.h"
#include "gpu/base/error.h"
#include "pipeline/project/table_system.h"

namespace resurface {
namespace {

ControlFile readWithSystem(const Path& path, const std::string& otherwise) {
  SurveyTable table = controlTableAt(path);
  ControlFile file = readControlFile(table);
  const std::string system = systemOf(table, otherwise);
  if (needsDegrees(table, system)) file = readControlFile(table = controlTableAt(path, true));
  file.system = system;
  return file;
}

}  // namespace

Path controlListIn(const Path& input) {
  for (const Path& path : {input / "gcp_list.txt", input / "images/gcp_list.txt"}) {
    if (std::error_code absent; std::filesystem::is_regular_file(path, absent)) return path;
  }
  return {};
}

ControlFile findControl(const Path& input, const ProjectFlags& flags) {
  if (!flags.crs.empty()) CoordinateSystem::named(flags.crs);
  if (flags.control == ProjectFlags::kNone) return {};
  if (!flags.control.empty()) return readWithSystem(flags.control, flags.crs);
  ControlFile file{controlListIn(input), ""};
  if (file.path.empty()) return file;
  try {
    file = readWithSystem(file.path, flags.crs);
  } catch (const Error& error) {
    file.fault = error.what();
  }
  file.isNamed = false;
  return file;
}

uint64_t digestOf(const ControlFile& file) {
  return file.path.empty() ? 0 : digestOf(fmt::format("{} {}", file.system, file.isNamed), digestOfFile(file.path));
}

bool isLocal(const ControlFile& file) { return lowerCase(file.system) == "local"; }

}  // namespace resurface

#include "pipeline/run/kept_flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "gpu/base/error.h"
#include "pipeline/project/find_control.h"
#include "pipeline/project/find_positions.h"

namespace resurface {
namespace {

std::string renamedMarks(const std::string& marks, const Renames& renames) {
  std::vector<std::string> kept;
  std::istringstream text(marks);
  for (std::string mark; std::getline(text, mark, ';');) {
    const size_t colon = std::min(mark.rfind(':'), mark.size());
    if (const std::optional<std::string> name = renamed(mark.substr(0, colon), renames))
      kept.push_back(*name + mark.substr(colon));
  }
  return fmt::to_string(fmt::join(kept, ";"));
}

}  // namespace

ProjectFlags mergeFlags(const Config& given, const ProjectFlags& kept, const Renames& renames, const Path& input,
                        Console& console) {
  ProjectFlags flags = given.project;
  std::vector<std::string> said;
  // A file of options lists the defaults too, and those clear nothing.
  const auto keep = [&]<class Value>(Value ProjectFlags::*member, const char* option, std::string_view flag) {
    if (flags.*member != Value{} || given.assigned.contains(option) || kept.*member == Value{}) return false;
    said.push_back(fmt::format("{} {}", flag, flags.*member = kept.*member));
    return true;
  };
  const auto keepFile = [&](std::string ProjectFlags::*member, const char* option, std::string_view flag,
                            std::string_view what) {
    if (!keep(member, option, flag) || flags.*member == ProjectFlags::kNone || std::filesystem::exists(flags.*member))
      return;
    throw Error(
        Error::Kind::BadInput,
        fmt::format("{0}, the {1} of an earlier run in this folder, is gone. Give its new place with {2}, or {2} none.",
                    flags.*member, what, flag));
  };
  keepFile(&ProjectFlags::control, "input.control", "--control", "control points");
  keepFile(&ProjectFlags::positions, "input.positions", "--positions", "positions");
  keepFile(&ProjectFlags::mesh, "input.mesh", "--mesh", "mesh");
  if (flags.control != ProjectFlags::kNone) keep(&ProjectFlags::checks, "sparse.check", "--check");
  keep(&ProjectFlags::crs, "input.crs", "--crs");
  keep(&ProjectFlags::markerSize, "sparse.marker_size", "--marker-size");
  keep(&ProjectFlags::barLength, "sparse.bar_length", "--scale-bar");
  if (flags.barLength > 0 && (flags.barMarks.empty() || flags.barMarks == kept.barMarks))
    flags.barMarks = renamedMarks(kept.barMarks, renames);
  if (keep(&ProjectFlags::baseline, "sparse.baseline", "--baseline") && flags.baselineFrom.empty())
    std::tie(flags.baselineFrom, flags.baselineTo) = std::tie(kept.baselineFrom, kept.baselineTo);
  for (std::string* text : {&flags.crs, &flags.checks, &flags.mesh}) {
    if (*text == ProjectFlags::kNone) text->clear();
  }
  if (!flags.mesh.empty()) flags.mesh = std::filesystem::absolute(flags.mesh);
  for (const auto& [file, found] :
       {std::pair(&flags.control, controlListIn(input)), {&flags.positions, positionListIn(input)}}) {
    if (*file == ProjectFlags::kNone && found.empty()) file->clear();  // there is nothing to keep away
    if (*file != ProjectFlags::kNone && !file->empty()) *file = std::filesystem::absolute(*file);
  }
  if (!said.empty())
    console.line(fmt::format("Keeping {} from an earlier run; `none` clears a flag.", fmt::join(said, ", ")));
  return flags;
}

}  // namespace resurface

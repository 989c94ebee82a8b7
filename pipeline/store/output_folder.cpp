#include "pipeline/store/output_folder.h"

#include <fmt/core.h>

#include "gpu/base/error.h"
#include "pipeline/store/overwrite.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

void refuseToOverwriteOthers(const Path& folder) {
  std::error_code absent;
  if (isRunFolder(folder)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    // Hidden files, masks for this run and the file that our messages go to do no harm.
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || name == "lost+found" || name == "masks" ||
        (entry.is_directory() && fs::is_empty(entry, absent)) || fs::equivalent(entry, "/proc/self/fd/1", absent) ||
        fs::equivalent(entry, "/proc/self/fd/2", absent))
      continue;
    throw Error(Error::Kind::BadInput,
                fmt::format("{} was not made by resurface. Give -o a new or empty folder.", entry.path().string()));
  }
}

Path lockFileOfUsable(const Path& folder) {
  requireName(folder);
  refuseToOverwriteOthers(folder);
  return folder / "stages/lock";
}

}  // namespace

bool isRunFolder(const Path& folder) {
  if (fs::exists(folder / "stages/lock") || fs::exists(folder / "stages/ingest/record")) return true;
  if (readFileStart(folder / "project.json", 1U << 16U).find("\"marker_size\"") != std::string::npos) return true;
  return fs::is_regular_file(folder / "report.json") &&
         readFileStart(folder / "report.json", 65536).find("\"peak_memory_mib\"") != std::string::npos;
}

OutputFolder::OutputFolder(const Path& folder) : lock_(lockFileOfUsable(folder)) {
  if (lock_.tryToTake()) return;
  throw Error(
      Error::Kind::BadInput,
      fmt::format("{} is in use by another run. Wait for that to end, or give -o another folder.", folder.string()));
}

}  // namespace resurface

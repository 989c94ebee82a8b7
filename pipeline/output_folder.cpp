#include "pipeline/output_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include "gpu/error.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

bool isOurs(const Path& folder) {
  if (fs::exists(folder / "stages/lock") || fs::exists(folder / "stages/ingest/record")) return true;
  return fs::is_regular_file(folder / "report.json") &&
         readFile(folder / "report.json").find("\"peak_memory_mib\"") != std::string::npos;
}

void refuseToOverwriteOthers(const Path& folder) {
  if (isOurs(folder)) return;
  for (const char* name :
       {"sparse", "points.ply", "mesh.ply", "model.glb", "report.json", "report.html", "report-failed.json",
        "report-failed.html", "options.toml", "options-failed.toml", "stages"}) {
    std::error_code unreadable;
    if (!fs::exists(folder / name) || (fs::is_directory(folder / name) && fs::is_empty(folder / name, unreadable)))
      continue;
    throw Error(Error::Kind::BadInput,
                fmt::format("{} was not made by resurface, and would be overwritten. Give -o a new folder.",
                            (folder / name).string()));
  }
}

}  // namespace

OutputFolder::OutputFolder(const Path& folder) {
  refuseToOverwriteOthers(folder);
  std::error_code seenByOpen;
  fs::create_directories(folder / "stages", seenByOpen);
  lock_ = open((folder / "stages/lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock_ < 0) failToWrite(folder, seenByOpen ? seenByOpen : std::error_code(errno, std::generic_category()));
  // A file system without locks gives another error, and is used as it is.
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(lock_);
    throw Error(
        Error::Kind::BadInput,
        fmt::format("{} is in use by another run. Wait for that to end, or give -o another folder.", folder.string()));
  }
}

OutputFolder::~OutputFolder() { close(lock_); }

}  // namespace resurface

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
  std::error_code absent;
  if (isOurs(folder)) return;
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

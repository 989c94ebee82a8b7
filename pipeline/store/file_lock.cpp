#include "pipeline/store/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace resurface {

FileLock::FileLock(const Path& path) {
  std::error_code problem;
  std::filesystem::create_directories(path.parent_path(), problem);
  file_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (file_ < 0) failToWrite(path, problem ? problem : std::error_code(errno, std::generic_category()));
}

FileLock::~FileLock() { close(file_); }

bool FileLock::tryToTake() const { return flock(file_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

void FileLock::waitToTake() const { flock(file_, LOCK_EX); }

}  // namespace resurface

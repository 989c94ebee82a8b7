// A lock between processes, which ends with its holder however that ends.
#pragma once

#include "datasets/io/files.h"

namespace resurface {

// Where the file system has no locks, taking one succeeds and holds nothing.
class FileLock {
 public:
  explicit FileLock(const Path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  [[nodiscard]] bool tryToTake() const;
  void waitToTake() const;

 private:
  int file_ = -1;
};

}  // namespace resurface

// The folder that a run writes to.
#pragma once

#include "pipeline/store/file_lock.h"

namespace resurface {

bool isRunFolder(const Path& folder);

// Holds the folder against other runs while it lives. Throws if it is in use, cannot be written, or holds
// files but no run of ours.
class OutputFolder {
 public:
  explicit OutputFolder(const Path& folder);

 private:
  FileLock lock_;
};

}  // namespace resurface

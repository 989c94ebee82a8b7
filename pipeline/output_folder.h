// The folder that a run writes to.
#pragma once

#include "datasets/files.h"

namespace resurface {

// Holds the folder against other runs while it lives. Throws if it is in use, cannot be written, or holds
// files but no run of ours.
class OutputFolder {
 public:
  explicit OutputFolder(const Path& folder);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

 private:
  int lock_ = -1;
};

}  // namespace resurface

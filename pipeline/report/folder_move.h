// Finds the files of a run whose folder has been moved or copied.
#pragma once

#include "datasets/dataset.h"

namespace resurface {

class FolderMove {
 public:
  FolderMove() = default;
  // `photos` have the paths that the run noted. They show whether the input came along.
  FolderMove(const Path& from, const Path& to, std::span<const DatasetPhoto> photos);

  // Where a file is now, by the absolute path that the run noted.
  [[nodiscard]] Path placeOf(const Path& file) const;

 private:
  [[nodiscard]] Path movedWithFolder(const Path& file) const;

  Path from_, to_;  // empty if the folder is where it was
  bool hasMovedInput_ = false;
};

}  // namespace resurface

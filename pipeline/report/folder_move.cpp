#include "pipeline/report/folder_move.h"

#include <algorithm>

#include "datasets/io/manifest.h"

namespace resurface {

FolderMove::FolderMove(const Path& from, const Path& to, std::span<const DatasetPhoto> photos) {
  const auto normal = [](const Path& folder) {
    return (std::filesystem::current_path() / folder / "").lexically_normal().parent_path();
  };
  if (from.empty() || normal(from) == normal(to)) return;
  from_ = normal(from);
  to_ = normal(to);
  // Another project's photos may lie at the same relative place.
  const auto found = std::ranges::find_if(photos, [&](const DatasetPhoto& photo) {
    std::error_code unreadable;
    return std::filesystem::exists(movedWithFolder(photo.path), unreadable);
  });
  hasMovedInput_ = found != photos.end() && isUnchanged(movedWithFolder(found->path), found->digest);
}

Path FolderMove::movedWithFolder(const Path& file) const {
  return (to_ / file.lexically_normal().lexically_relative(from_)).lexically_normal();
}

Path FolderMove::placeOf(const Path& file) const {
  if (from_.empty() || !file.is_absolute()) return file;
  const bool isWithinFolder = *file.lexically_normal().lexically_relative(from_).begin() != "..";
  const Path moved = movedWithFolder(file);
  return isWithinFolder || (hasMovedInput_ && std::filesystem::exists(moved)) ? moved : file;
}

}  // namespace resurface

#include "pipeline/store/staging.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "gpu/base/error.h"
#include "gpu/context.h"

namespace resurface {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStagingPrefix = ".resurface-partial-";

int openFolder(const Path& folder) { return open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC); }

// Where the file system has no locks, nothing is known to be abandoned.
void removeAbandonedStagings(const Path& home) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(home, ignored)) {
    if (!entry.path().filename().string().starts_with(kStagingPrefix)) continue;
    const int folder = openFolder(entry);
    if (folder < 0) continue;
    if (flock(folder, LOCK_EX | LOCK_NB) == 0) fs::remove_all(entry, ignored);
    close(folder);
  }
}

}  // namespace

bool isAsGoodAsEmpty(const Path& folder) {
  const auto isOurs = [](const Path& entry) { return entry.filename().string().starts_with(".resurface-"); };
  return !fs::exists(folder) || (fs::is_directory(folder) && std::all_of(fs::directory_iterator(folder), {}, isOurs));
}

Staging::Staging(const Path& home) : home_(home) {
  std::error_code problem;
  for (Path above = home; !fs::exists(above, problem) && above.has_relative_path(); above = above.parent_path())
    firstMade_ = above;
  fs::create_directories(home, problem);
  if (problem) failToWrite(home, problem);
  removeAbandonedStagings(home);
  // Until it is locked, another process may take it for abandoned.
  while (!fs::exists(path_, problem)) {
    if (lock_ >= 0) close(lock_);
    std::string pattern = home / fmt::format("{}XXXXXX", kStagingPrefix);
    if (mkdtemp(pattern.data()) == nullptr) failToWrite(home, {errno, std::generic_category()});
    path_ = pattern;
    lock_ = openFolder(path_);
    flock(lock_, LOCK_EX);
  }
}

Staging::~Staging() {
  std::error_code notEmpty;
  fs::remove_all(path_, notEmpty);
  close(lock_);
  for (Path made = home_; !firstMade_.empty() && fs::remove(made, notEmpty) && made != firstMade_;)
    made = made.parent_path();
}

void Staging::commit() const {
  Context::current().throwIfCancelled();
  std::vector<std::pair<Path, Path>> moves;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_)) {
    const Path target = home_ / entry.path().lexically_relative(path_);
    if (fs::exists(target) && fs::is_directory(target) != entry.is_directory()) {
      throw Error(Error::Kind::BadInput,
                  fmt::format("the export would replace {}, which must stay. Give another name.", target.string()));
    }
    if (!entry.is_directory() || fs::is_empty(entry)) moves.emplace_back(entry, target);
  }
  // The frame file marks a folder as an export, so a command that is killed from here on can be repeated.
  std::partition(moves.begin(), moves.end(), [](const auto& move) { return move.first.filename() == "frame.json"; });
  for (const auto& [from, to] : moves) {
    fs::create_directories(fs::is_directory(from) ? to : to.parent_path());
    if (!fs::is_directory(from)) fs::rename(from, to);
  }
}

}  // namespace resurface

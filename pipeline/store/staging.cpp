#include "pipeline/store/staging.h"

#include <fmt/core.h>

#include <cstdlib>
#include <set>

#include "gpu/base/error.h"

namespace resurface {

namespace fs = std::filesystem;

Staging::Staging(const Path& home) : home_(home) {
  std::error_code problem;
  for (Path above = home; !fs::exists(above, problem) && above.has_relative_path(); above = above.parent_path())
    firstMade_ = above;
  fs::create_directories(home, problem);
  std::string pattern = home / ".resurface-XXXXXX";
  if (!problem && mkdtemp(pattern.data()) == nullptr) problem = {errno, std::generic_category()};
  if (problem) failToWrite(home, problem);
  path_ = pattern;
}

Staging::~Staging() {
  std::error_code notEmpty;
  fs::remove_all(path_, notEmpty);
  for (Path made = home_; !firstMade_.empty() && fs::remove(made, notEmpty) && made != firstMade_;)
    made = made.parent_path();
}

void Staging::commit(const std::vector<Path>& kept) const {
  std::set<Path> untouchable;
  for (const Path& path : kept) untouchable.insert(fs::weakly_canonical(path));
  std::vector<std::pair<Path, Path>> moves;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_)) {
    const Path target = home_ / entry.path().lexically_relative(path_);
    if (untouchable.contains(fs::weakly_canonical(target)) ||
        (fs::exists(target) && fs::is_directory(target) != entry.is_directory())) {
      throw Error(Error::Kind::BadInput,
                  fmt::format("the export would replace {}, which must stay. Give another name.", target.string()));
    }
    if (!entry.is_directory() || fs::is_empty(entry)) moves.emplace_back(entry, target);
  }
  for (const auto& [from, to] : moves) {
    fs::create_directories(fs::is_directory(from) ? to : to.parent_path());
    if (!fs::is_directory(from)) fs::rename(from, to);
  }
}

}  // namespace resurface

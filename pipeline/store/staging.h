#pragma once

#include "datasets/io/files.h"

namespace resurface {

// Whether the folder is absent, or holds nothing but the hidden files of our own commands.
bool isAsGoodAsEmpty(const Path& folder);

// A hidden folder within `home`, whose files move there on commit(), or vanish with it. It is locked while it lives, so
// that the next one in that home can remove it if its process was killed.
class Staging {
 public:
  explicit Staging(const Path& home);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  [[nodiscard]] const Path& path() const { return path_; }

  // Throws, before it moves any, if a file would replace a folder, or the current context was cancelled.
  void commit() const;

 private:
  Path home_;
  Path path_;
  int lock_ = -1;
  Path firstMade_;  // the highest folder on the way that did not exist
};

}  // namespace resurface

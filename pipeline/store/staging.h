#pragma once

#include "datasets/io/files.h"

namespace resurface {

// A hidden folder within `home`, whose files move there on commit(), or vanish with it.
class Staging {
 public:
  explicit Staging(const Path& home);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  [[nodiscard]] const Path& path() const { return path_; }

  // Throws, before it moves any, if one would replace a folder or a file among `kept`.
  void commit(const std::vector<Path>& kept) const;

 private:
  Path home_;
  Path path_;
  Path firstMade_;  // the highest folder on the way that did not exist
};

}  // namespace resurface

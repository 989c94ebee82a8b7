#pragma once

#include <sys/types.h>

#include <cstdio>
#include <string>
#include <vector>

namespace resurface {

// A program from the path, started without a shell, and what it writes.
class ChildProcess {
 public:
  // Its error output is ours, unless it is wanted too.
  explicit ChildProcess(std::vector<std::string> words, bool withErrors = false);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { finish(); }

  // Null if the program was not found.
  [[nodiscard]] std::FILE* output() const { return output_; }
  [[nodiscard]] std::string readAll() const;

  // Waits, and returns whether it succeeded.
  bool finish();

 private:
  pid_t process_ = 0;
  std::FILE* output_ = nullptr;
};

}  // namespace resurface

// Runs another program, such as ffmpeg, and reads its output.
#pragma once

#include <sys/types.h>

#include <cstdio>
#include <string>
#include <vector>

namespace resurface {

// The program is looked up in PATH, and started without a shell.
class ChildProcess {
 public:
  // With `withErrors`, the program's standard error joins output(); otherwise it goes to our own.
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

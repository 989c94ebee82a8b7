#pragma once

#include <chrono>
#include <cstdio>
#include <string>
#include <string_view>

#include "gpu/context.h"
#include "gpu/launch/tasks.h"

namespace resurface {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// Messages for the user. Progress is a bar on a terminal, and otherwise a plain line every few seconds.
class Console {
 public:
  // A null stream is silent.
  explicit Console(std::FILE* stream = stderr);
  // Tells the context's listeners, and prints nothing.
  explicit Console(const Context& context);

  void line(std::string_view text);
  [[nodiscard]] Progress progressOf(std::string_view task);

 private:
  void show(std::string_view task, double share);

  std::FILE* stream_;
  bool isTerminal_;
  Stopwatch sinceShown_;
  ContextOptions listeners_;
};

}  // namespace resurface

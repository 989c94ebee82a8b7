// A run on a thread of its own, one at a time. Any thread may call.
#pragma once

#include <deque>
#include <mutex>
#include <thread>

#include "resurface/run.h"

namespace resurface {

class BackgroundRun {
 public:
  struct Status {
    std::string state = "idle";  // or running, cancelling, cancelled, failed, done
    std::string stage{};
    double share = 0;                 // of that stage
    std::deque<std::string> lines{};  // the last that a terminal would show
    std::string error{};
  };

  ~BackgroundRun() { cancel(); }

  // Throws if one is under way.
  void start(const std::filesystem::path& input, const std::filesystem::path& output, const RunOptions& options,
             int threads);
  void cancel();
  [[nodiscard]] Status status() const;

 private:
  void finish(const char* state, const char* error);

  mutable std::mutex mutex_;
  Status status_;
  std::optional<Context> context_;  // while it runs
  std::jthread thread_;
};

}  // namespace resurface

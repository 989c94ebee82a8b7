// What one reconstruction has to itself: its limits, threads, cache, listeners and cancellation. Reconstructions in
// different contexts may run at once.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

namespace resurface {

struct ContextOptions {
  int threads = 0;       // 0 for as many as the calling thread would use
  size_t maxMemory = 0;  // bytes; 0 for what is available
  size_t maxGpuMemory = 0;
  // Any thread of the run may call these, but never two at once.
  std::function<void(std::string_view line)> onMessage{};
  std::function<void(std::string_view stage, double share)> onProgress{};
};

struct ContextState;

// A handle: copies are the same context. It serves one run at a time.
class Context {
 public:
  explicit Context(ContextOptions options = {});

  // The one that the calling thread works in. Outside any Scope, that is one which the whole process shares.
  static const Context& current();
  [[nodiscard]] bool isProcessWide() const;

  [[nodiscard]] const ContextOptions& options() const;

  // Any thread may call it. Work in this context then soon throws Error::Kind::Cancelled, and so does all later work.
  void cancel() const;
  void throwIfCancelled() const;

  [[nodiscard]] ContextState& state() const { return *state_; }

  class Scope;

 private:
  std::shared_ptr<ContextState> state_;
};

// Makes a context current on this thread, and on the threads that its parallel loops use. So algorithms need no
// parameter for it.
class Context::Scope {
 public:
  // With the context's thread count, or with `threads` if that is above 0.
  explicit Scope(Context context, int threads = 0);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

 private:
  Context context_;
  const Context* outer_;
  int outerThreads_;
};

}  // namespace resurface

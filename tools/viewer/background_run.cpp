#include "tools/viewer/background_run.h"

namespace resurface {

void BackgroundRun::start(const std::filesystem::path& input, const std::filesystem::path& output,
                          const RunOptions& options, int threads) {
  constexpr size_t kMaxLines = 200;
  const auto onMessage = [this](std::string_view line) {
    const std::scoped_lock lock(mutex_);
    status_.lines.emplace_back(line);
    if (status_.lines.size() > kMaxLines) status_.lines.pop_front();
  };
  const auto onProgress = [this](std::string_view stage, double share) {
    const std::scoped_lock lock(mutex_);
    status_.stage = stage;
    status_.share = share;
  };
  const std::scoped_lock lock(mutex_);
  if (context_) throw Error(Error::Kind::BadInput, "a run is under way. Wait for it, or cancel it.");
  const Context context({.threads = threads, .onMessage = onMessage, .onProgress = onProgress});
  thread_ = std::jthread([=, this] {
    try {
      run(input, output, options, context);
      finish("done", "");
    } catch (const Error& error) {
      finish(error.kind() == Error::Kind::Cancelled ? "cancelled" : "failed", error.what());
    }
  });
  context_ = context;
  status_ = {"running"};
}

void BackgroundRun::finish(const char* state, const char* error) {
  const std::scoped_lock lock(mutex_);
  status_.state = state;
  status_.error = error;
  context_.reset();
}

void BackgroundRun::cancel() {
  const std::scoped_lock lock(mutex_);
  if (!context_) return;
  context_->cancel();
  status_.state = "cancelling";
}

BackgroundRun::Status BackgroundRun::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

}  // namespace resurface

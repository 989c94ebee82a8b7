#include "gpu/context.h"

#include <utility>

#include "gpu/base/error.h"
#include "gpu/context_state.h"

namespace resurface {
namespace {

thread_local const Context* currentContext = nullptr;

// Never freed, since static objects may work in it until they end.
const Context& processWideContext() {
  static const Context& kContext = *new Context;
  return kContext;
}

}  // namespace

Context::Context(ContextOptions options) : state_(std::make_shared<ContextState>()) {
  if (options.maxGpuMemory > 0) state_->gpuLedger.limit = options.maxGpuMemory;
  state_->options = std::move(options);
}

const Context& Context::current() { return currentContext != nullptr ? *currentContext : processWideContext(); }

bool Context::isProcessWide() const { return state_ == processWideContext().state_; }

const ContextOptions& Context::options() const { return state_->options; }

void Context::cancel() const { state_->isCancelled = true; }

void Context::throwIfCancelled() const {
  if (state_->isCancelled) throw Error(Error::Kind::Cancelled, "the run was cancelled. Run again to go on.");
}

Context::Scope::Scope(Context context, int threads)
    : context_(std::move(context)),
      outer_(std::exchange(currentContext, &context_)),
      outerThreads_(gpu::threadCount()) {
  if (const int count = threads > 0 ? threads : context_.options().threads; count > 0) gpu::setThreadCount(count);
}

Context::Scope::~Scope() {
  currentContext = outer_;
  gpu::setThreadCount(outerThreads_);
}

WorkerScope::WorkerScope(const Context& context) : outer_(std::exchange(currentContext, &context)) {}

WorkerScope::~WorkerScope() { currentContext = outer_; }

}  // namespace resurface

#include "tools/cli/interruption.h"

#include <csignal>

#include "gpu/context.h"

namespace resurface {
namespace {

volatile std::sig_atomic_t interruptingSignal = 0;
const Context* interruptibleContext = nullptr;

void cancelOnSignal(int number) {
  std::signal(number, SIG_DFL);
  interruptingSignal = number;
  interruptibleContext->cancel();  // only stores an atomic flag
}

}  // namespace

void runInterruptibly(const std::function<void()>& work) {
  interruptibleContext = &Context::current();
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, cancelOnSignal) == SIG_IGN) std::signal(number, SIG_IGN);  // as under nohup
  }
  try {
    work();
  } catch (...) {
    if (interruptingSignal == 0) throw;
  }
  if (interruptingSignal != 0) std::raise(interruptingSignal);
}

}  // namespace resurface

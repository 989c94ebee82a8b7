#pragma once

#include <future>

#include "gpu/context.h"
#include "gpu/launch/device.h"

namespace resurface::gpu {

// Runs work() on a thread of its own, in the caller's context and with the caller's thread count.
template <class Work>
auto runAsync(Work work) {
  return std::async(std::launch::async,
                    [work = std::move(work), context = Context::current(), threads = threadCount()]() mutable {
                      const Context::Scope scope(context, threads);
                      return work();
                    });
}

}  // namespace resurface::gpu

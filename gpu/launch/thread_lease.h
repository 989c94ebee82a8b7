#pragma once

#include <mutex>
#include <vector>

namespace resurface::gpu {

// A handle that the calling thread has to itself. When the thread ends, the handle passes to a later thread, and is
// never destroyed. So there are as many as there were threads at once.
template <class Handle, Handle (*Create)()>
class ThreadLease {
 public:
  static Handle get() {
    // Kept apart from the lease, so that destructors which run after the lease's still find it.
    thread_local const Handle kHandle = [] {
      thread_local const ThreadLease kLease(take());
      return kLease.handle_;
    }();
    return kHandle;
  }

  ThreadLease(const ThreadLease&) = delete;
  ThreadLease& operator=(const ThreadLease&) = delete;

 private:
  struct Pool {
    std::mutex mutex;
    std::vector<Handle> idle;
  };

  explicit ThreadLease(Handle handle) : handle_(handle) {}

  ~ThreadLease() {
    const std::scoped_lock lock(pool().mutex);
    pool().idle.push_back(handle_);
  }

  static Handle take() {
    std::unique_lock lock(pool().mutex);
    if (pool().idle.empty()) {
      lock.unlock();
      return Create();
    }
    const Handle handle = pool().idle.back();
    pool().idle.pop_back();
    return handle;
  }

  // Never freed, since OpenMP's threads may end after static objects have.
  static Pool& pool() {
    static Pool& pool = *new Pool;
    return pool;
  }

  Handle handle_;
};

}  // namespace resurface::gpu

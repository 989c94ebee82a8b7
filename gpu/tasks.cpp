#include "gpu/tasks.h"

#include <atomic>
#include <exception>
#include <mutex>

#include "gpu/device.h"

namespace resurface::gpu {

void forEachTask(size_t count, const std::function<void(size_t)>& task, const Progress& progress) {
  synchronize();  // the tasks' streams may read what this thread's stream is still writing
  std::mutex mutex;
  std::exception_ptr failure;
  std::atomic<size_t> failedIndex = count;
  size_t done = 0;
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (size_t i = 0; i < count; ++i) {
    if (i > failedIndex) continue;
    try {
      task(i);
      synchronize();
      const std::scoped_lock lock(mutex);
      if (progress) progress(++done, count);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (i < failedIndex) {
        failedIndex = i;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace resurface::gpu

#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <vector>

namespace resurface {

// Told how much of an algorithm's work is done. It may be empty; calls never overlap.
using Progress = std::function<void(size_t done, size_t total)>;

namespace gpu {

// Runs task(i) for i in [0, count) on the OpenMP threads, each with its own CUDA stream; CPU kernels within a task
// stay on its thread. Returns when the GPU is done too. If tasks throw, the one with the lowest index is rethrown.
void forEachTask(size_t count, const std::function<void(size_t)>& task, const Progress& progress = {});

// The same for tasks that take much memory or keep several threads busy: at most `teams` run at once, and these share
// the threads.
void forEachInTeams(size_t count, size_t teams, const std::function<void(size_t)>& task, const Progress& progress = {});

template <class T>
std::vector<T> joined(std::vector<std::vector<T>> batches) {
  size_t count = 0;
  for (const std::vector<T>& batch : batches) count += batch.size();
  std::vector<T> values;
  values.reserve(count);
  for (std::vector<T>& batch : batches) {
    values.insert(values.end(), std::move_iterator(batch.begin()), std::move_iterator(batch.end()));
    batch = std::vector<T>();
  }
  return values;
}

// What make(i, values) appends, in order. For host work of microseconds per item, so items go in batches.
template <class T, class Make>
std::vector<T> collect(size_t count, const Make& make) {
  constexpr size_t kBatch = 128;
  std::vector<std::vector<T>> batches((count + kBatch - 1) / kBatch);
  forEachTask(batches.size(), [&](size_t batch) {
    for (size_t i = batch * kBatch; i < count && i < (batch + 1) * kBatch; ++i) {
      make(i, batches[batch]);
    }
  });
  return joined(std::move(batches));
}

}  // namespace gpu
}  // namespace resurface

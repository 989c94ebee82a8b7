// The order in which caches are best filled. Any order gives the same values, since a cache makes what is asked of it.
#pragma once

#include <span>

#include "gpu/cache/item_cache.h"
#include "gpu/launch/tasks.h"

namespace resurface {

// Fills some caches, item by item and in parallel.
struct Step {
  static constexpr int kAllThreads = 1 << 20;

  std::string name;
  std::vector<const AnyItemCache*> makes;     // all of one size
  std::vector<const AnyItemCache*> spends{};  // no later step needs these
  size_t bytesEach = 0;                       // to make one item, on `device`
  Device device = Device::Cpu;
  int threadsEach = 1;                // that one item keeps busy
  std::span<const uint32_t> order{};  // puts items that need the same things together
  size_t work = 1;                    // per item, for progress

  [[nodiscard]] size_t size() const { return makes[0]->size(); }
};

// Runs task(i) for i in [0, count), as many at once as the threads and limitStepBytes allow.
void forEachThatFits(Device device, size_t bytesEach, size_t count, const std::function<void(size_t)>& task,
                     const Progress& progress = {}, int threadsEach = 1);

// Resumes from what the backing stores have, and returns how many items that spared.
size_t runSteps(std::span<const Step> steps, const Progress& progress = {});

// One of `shares` parts of a step, for another process than the other parts. The steps before it should be done.
void runShareOfStep(std::span<const Step> steps, size_t step, size_t share, size_t shares, const Progress& progress);

// In the current context, fewer items are made at once if they would take more than this.
void limitStepBytes(Device device, size_t maximum);

}  // namespace resurface

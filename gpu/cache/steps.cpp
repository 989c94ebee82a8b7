#include "gpu/cache/steps.h"

#include <algorithm>
#include <atomic>
#include <set>

#include "gpu/context_state.h"

namespace resurface {
namespace {

std::atomic<size_t>& stepBytesOn(Device device) {
  return Context::current().state().stepBytes.at(static_cast<size_t>(device));
}

// Returns how many were there already.
size_t makeItems(const Step& step, size_t first, size_t count, const Progress& progress) {
  std::atomic<size_t> found = 0;
  const auto make = [&](size_t i) {
    const size_t item = step.order.empty() ? first + i : step.order[first + i];
    bool wasKept = true;
    for (const AnyItemCache* cache : step.makes) wasKept &= cache->prepare(item);
    found += wasKept ? 1 : 0;
  };
  forEachThatFits(step.device, step.bytesEach, count, make, progress, step.threadsEach);
  return found;
}

bool isWhollyKept(const Step& step) {
  return std::ranges::all_of(step.makes, [](const AnyItemCache* cache) {
    size_t item = 0;
    while (item < cache->size() && cache->isKept(item)) ++item;
    return item == cache->size();
  });
}

}  // namespace

void forEachThatFits(Device device, size_t bytesEach, size_t count, const std::function<void(size_t)>& task,
                     const Progress& progress, int threadsEach) {
  const size_t byMemory = stepBytesOn(device) / std::max<size_t>(bytesEach, 1);
  const size_t byThreads = gpu::threadCount() / threadsEach;
  if (threadsEach == 1 && byMemory >= std::min(byThreads, count)) return gpu::forEachTask(count, task, progress);
  gpu::forEachInTeams(count, std::min(byMemory, byThreads), task, progress);
}

size_t runSteps(std::span<const Step> steps, const Progress& progress) {
  size_t kept = steps.size();
  while (kept > 0 && !isWhollyKept(steps[kept - 1])) --kept;
  std::set<const AnyItemCache*> spent;
  for (const Step& step : steps.first(kept)) spent.insert(step.spends.begin(), step.spends.end());
  size_t total = 0;
  for (const Step& step : steps) total += step.work * step.size();
  size_t done = 0;
  size_t found = 0;
  for (Step step : steps) {
    const size_t count = step.size();
    std::erase_if(step.makes, [&](const AnyItemCache* cache) { return spent.contains(cache); });
    found += makeItems(step, 0, count, [&](size_t items, size_t /*all*/) {
      if (progress) progress(done + step.work * items, total);
    });
    done += step.work * count;
    for (const AnyItemCache* cache : step.spends) cache->discard();
  }
  return found;
}

void runShareOfStep(std::span<const Step> steps, size_t step, size_t share, size_t shares, const Progress& progress) {
  if (share == 0 && step > 0) {
    for (const AnyItemCache* cache : steps[step - 1].spends) cache->discard();
  }
  const size_t first = steps[step].size() * share / shares;
  makeItems(steps[step], first, steps[step].size() * (share + 1) / shares - first, progress);
}

void limitStepBytes(Device device, size_t maximum) { stepBytesOn(device) = maximum; }

}  // namespace resurface

// What a run will need, against what it may have.
#pragma once

#include "pipeline/base/host_memory.h"
#include "pipeline/stages/set_size.h"

namespace resurface {

struct MemoryNeed {
  double host = 0;
  double gpu = 0;
};

// While it lives, it may limit the caches' sizes, the items that are made at once, and the threads.
class MemoryBudget {
 public:
  // `sizes` are the photos'. A `hostLimit` above 0 lowers what is available.
  MemoryBudget(std::vector<Vec2<int>> sizes, size_t hostLimit, bool hasGpuLimit);
  MemoryBudget(const MemoryBudget&) = delete;
  MemoryBudget& operator=(const MemoryBudget&) = delete;
  ~MemoryBudget();

  // Until the points are counted, they are estimated from the photos.
  void setPointCount(size_t count) { set_.countedPoints = static_cast<double>(count); }

  // Shares out memory among the stages from `first` to `last`. Throws if one item of one of them does not fit, with
  // settings that would. Gives the CPU in place of a GPU that is too small, if it may, and says so in `warnings`.
  Device allot(const Config& config, size_t first, size_t last, Device device, bool mayFallBack,
               std::vector<std::string>& warnings);

 private:
  using Planned = std::span<const StageType>;

  [[nodiscard]] StageMemory memoryOf(const StageType& stage, const Config& config, Device device) const;
  // For the whole set, while the planned stages run.
  [[nodiscard]] MemoryNeed standingNeed(const Config& config, Device device) const;
  [[nodiscard]] MemoryNeed maxItemNeed(const Config& config, Planned stages, Device device) const;
  [[nodiscard]] bool fits(const Config& config, Planned stages, Device device) const;
  [[nodiscard]] std::string shortageOf(const Config& config, Device device) const;
  [[nodiscard]] std::string remedyFor(Config config, Device device) const;

  SetSize set_;
  Planned planned_;  // by the call of allot() that is under way
  MemoryNeed available_;
  bool hasHostLimit_;
  bool hasGpuLimit_;
  int threads_ = gpu::threadCount();
};

}  // namespace resurface

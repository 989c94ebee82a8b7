// What a run will need, against what it may have.
#pragma once

#include "datasets/io/files.h"
#include "pipeline/config.h"

namespace resurface {

// In bytes: what the system, a container's control group or `ulimit -v` leaves this process, with what it holds now.
// `root` is where proc/ and sys/ are.
double availableHostBytes(const Path& root = "/");

// To find the features of the largest of these photos.
size_t featureBytesFor(std::span<const Vec2<int>> sizes, const FeatureOptions& options);

struct MemoryNeed {
  double host = 0;
  double gpu = 0;
};

// While it lives, it may limit the shelves' caches, the items that are made at once, and the threads.
class MemoryBudget {
 public:
  // `sizes` are the photos'. A `hostLimit` above 0 lowers what is available.
  MemoryBudget(std::vector<Vec2<int>> sizes, size_t hostLimit, bool hasGpuLimit);
  MemoryBudget(const MemoryBudget&) = delete;
  MemoryBudget& operator=(const MemoryBudget&) = delete;
  ~MemoryBudget();

  // Until the points are counted, they are estimated from the photos.
  void setPointCount(size_t count) { points_ = static_cast<double>(count); }

  // Shares out memory among the stages from `first` to `last`. Throws if one item of one of them does not fit, with
  // settings that would. Gives the CPU in place of a GPU that is too small, if it may, and says so in `warnings`.
  Device allot(const Config& config, size_t first, size_t last, Device device, bool mayFallBack,
               std::vector<std::string>& warnings);

 private:
  [[nodiscard]] double pixelsAt(int maxSize, bool ofLargest) const;
  [[nodiscard]] double pointsFor(const Config& config) const;
  [[nodiscard]] MemoryNeed standingNeed(const Config& config, Device device) const;
  [[nodiscard]] MemoryNeed itemNeed(const Config& config, std::string_view stage, Device device) const;
  [[nodiscard]] MemoryNeed mostItemNeed(const Config& config, std::span<const std::string_view> stages,
                                        Device device) const;
  [[nodiscard]] bool fits(const Config& config, std::span<const std::string_view> stages, Device device) const;
  [[nodiscard]] std::string shortageOf(const Config& config, std::span<const std::string_view> stages,
                                       Device device) const;
  [[nodiscard]] std::string remedyFor(Config config, std::span<const std::string_view> stages, Device device) const;

  std::vector<Vec2<int>> sizes_;
  MemoryNeed available_;
  bool hasHostLimit_;
  bool hasGpuLimit_;
  bool holdsFeatures_ = true;
  bool holdsModel_ = true;  // the sparse one
  std::optional<double> points_;
  int threads_ = gpu::threadCount();
};

}  // namespace resurface

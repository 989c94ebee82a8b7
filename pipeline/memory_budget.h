// What a run will need, against what it may have.
#pragma once

#include "datasets/files.h"
#include "pipeline/config.h"

namespace resurface {

// In bytes: what the system, a container's control group or `ulimit -v` leaves this process, with what it holds now.
// `root` is where proc/ and sys/ are.
double availableHostBytes(const Path& root = "/");

struct MemoryNeed {
  double host = 0;
  double gpu = 0;
};

class MemoryBudget {
 public:
  // `sizes` are the photos'. A `hostLimit` above 0 lowers what is available.
  MemoryBudget(std::vector<Vec2<int>> sizes, size_t hostLimit);

  void setGpuBytes(size_t bytes) { gpu_ = static_cast<double>(bytes); }

  // These throw, with the setting that would fit.
  void requirePhotos() const;
  // Gives the CPU in place of a GPU that is too small, if it may, and says so in `warnings`.
  Device requireDepth(const Config& config, Device device, bool mayFallBack, std::vector<std::string>& warnings) const;
  void requireMesh(const Config& config, Device device, size_t points) const;

 private:
  [[nodiscard]] double photoBytes() const;
  [[nodiscard]] MemoryNeed needOf(Device device, double denseBytes) const;
  [[nodiscard]] double depthPixels(int maxSize) const;
  [[nodiscard]] bool fits(const MemoryNeed& need) const { return need.host <= host_ && need.gpu <= gpu_; }
  [[nodiscard]] std::string shortageOf(const MemoryNeed& need) const;

  std::vector<Vec2<int>> sizes_;
  double host_;
  double gpu_ = 0;
};

}  // namespace resurface

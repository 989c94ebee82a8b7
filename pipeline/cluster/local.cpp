#include <fmt/core.h>

#include <sstream>

#include "datasets/io/child_process.h"
#include "gpu/memory/gpu_budget.h"
#include "pipeline/cluster/engine.h"

namespace resurface {
namespace {

// The GPUs, as CUDA_VISIBLE_DEVICES names them.
std::vector<std::string> gpuNames(const RunRequest& request) {
  const char* chosen = std::getenv("CUDA_VISIBLE_DEVICES");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  std::istringstream listed(chosen == nullptr ? "" : chosen);
  std::vector<std::string> names(request.device == Device::Cpu ? 0 : gpu::gpuCount());
  for (size_t i = 0; i < names.size(); ++i) {
    if (!std::getline(listed, names[i], ',')) names[i] = std::to_string(i);
  }
  return names;
}

class LocalProcesses : public Engine {
 public:
  explicit LocalProcesses(const RunRequest& request)
      : gpus_(gpuNames(request)),
        count_(request.cluster.maxTasks > 0 ? request.cluster.maxTasks : std::max<size_t>(gpus_.size(), 1)) {}

  [[nodiscard]] size_t maxShares() const override { return count_; }
  void submit(const ClusterJob& job, std::span<const TaskGroup> /*groups*/) override { job_ = &job; }

  // A group runs when it is waited for.
  bool isWorkingOn(const TaskGroup& group) override {
    const std::vector<size_t> shares = job_->missingShares(group);
    gpu::forEachInTeams(shares.size(), shares.size(), [&](size_t i) {
      std::vector<std::string> words{"env", fmt::format("OMP_NUM_THREADS={}", gpu::threadCount())};
      if (!gpus_.empty()) words.push_back("CUDA_VISIBLE_DEVICES=" + gpus_[shares[i] % gpus_.size()]);
      std::ranges::copy(job_->commandOf(group), std::back_inserter(words));
      words.push_back(std::to_string(shares[i]));
      writeFile(job_->logOf(group, shares[i]), ChildProcess(words, true).readAll());
    });
    return false;
  }

  void cancel() override {}  // Ctrl-C reaches the tasks as it does us

 private:
  std::vector<std::string> gpus_;
  size_t count_;
  const ClusterJob* job_ = nullptr;
};

}  // namespace

std::unique_ptr<Engine> localEngine(const RunRequest& request) { return std::make_unique<LocalProcesses>(request); }

}  // namespace resurface

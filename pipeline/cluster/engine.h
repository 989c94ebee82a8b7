// What starts the tasks.
#pragma once

#include "pipeline/cluster/job.h"

namespace resurface {

// NFS may take a minute to show a file that another machine wrote.
inline constexpr double kSecondsForFilesToShow = 75;

class Engine {
 public:
  virtual ~Engine() = default;

  // Per group.
  [[nodiscard]] virtual size_t maxShares() const = 0;

  // Runs the missing tasks of these groups, each group after the one before it has succeeded.
  virtual void submit(const ClusterJob& job, std::span<const TaskGroup> groups) = 0;
  // Whether any task of the group is still queued or running. It sleeps briefly, so a loop may poll it.
  virtual bool isWorkingOn(const TaskGroup& group) = 0;
  // Why none of the tasks has started, when that was last asked; else empty.
  [[nodiscard]] virtual std::string whyPending() const { return ""; }
  virtual void cancel() = 0;
};

// Throws if Slurm is not there, or does not answer.
std::unique_ptr<Engine> slurmEngine(const RunRequest& request);

// A process for each GPU of this machine.
std::unique_ptr<Engine> localEngine(const RunRequest& request);

}  // namespace resurface

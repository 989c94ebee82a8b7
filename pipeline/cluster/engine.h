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

  // Has the missing shares of these groups run, each group after the one before it has succeeded.
  virtual void submit(const ClusterJob& job, std::span<const TaskGroup> groups) = 0;
  // Whether tasks of a group may yet be done. It takes a moment, so that a loop may ask.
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

// A run as tasks: plain commands that share only the output folder, and are safe to repeat.
// DIR/stages/cluster/ holds what they are to do, which of them are done, and their logs.
#pragma once

#include "gpu/base/error.h"
#include "pipeline/run/runner.h"

namespace resurface {

// Its tasks may run side by side, once the group before it is done.
struct TaskGroup {
  size_t stage;
  std::string name;  // STAGE.STEP, or STAGE for the task that finishes it
  size_t shares;
  bool usesGpu;
};

class ClusterJob {
 public:
  // Writes down the job, in place of any earlier one.
  static ClusterJob create(const RunRequest& request, const Project& project, const StageKeys& keys);
  // Reads the job that create() wrote. Its request has the default device and limits. One that an earlier release wrote
  // is first written anew.
  static ClusterJob open(const Path& output);

  [[nodiscard]] const RunRequest& request() const { return request_; }
  [[nodiscard]] const StageKeys& keys() const { return keys_; }
  [[nodiscard]] Path folder() const { return request_.data.output / "stages/cluster"; }

  // As it was when the job was written, so that all tasks work on one project.
  [[nodiscard]] const Project& project() const { return project_; }
  // An earlier release's list of tasks lacks some of today's stages, and those that it has made are no longer current.
  [[nodiscard]] bool isUpgraded() const { return isUpgraded_; }
  [[nodiscard]] Path upgradeLock() const { return folder() / "locks/upgrade"; }

  // The task groups of the stages from `first` to the last one wanted.
  [[nodiscard]] std::vector<TaskGroup> groups(size_t first, size_t photoCount, size_t maxShares) const;
  // The command of a group's tasks, without the number of the share, which goes last.
  [[nodiscard]] std::vector<std::string> commandOf(const TaskGroup& group) const;
  // The run that finds all stages done, and puts the results in their places.
  [[nodiscard]] std::vector<std::string> lastCommand() const;
  [[nodiscard]] Path logOf(const TaskGroup& group, size_t share) const;
  [[nodiscard]] Path lockOf(const TaskGroup& group, size_t share) const;

  void markDone(const TaskGroup& group, size_t share) const;
  [[nodiscard]] std::vector<size_t> missingShares(const TaskGroup& group) const;
  void forgetDone(size_t stage) const;

  // Records a task's error. A task that is killed leaves no such mark.
  void markFailed(const TaskGroup& group, size_t share, const Error& error) const;
  [[nodiscard]] std::optional<Error> failureOf(const TaskGroup& group, size_t share) const;

 private:
  explicit ClusterJob(RunRequest request) : request_(std::move(request)) {}

  void write();
  // Returns whether it is of the present format.
  bool read();

  [[nodiscard]] std::string program() const;
  [[nodiscard]] std::string_view nameOf(size_t stage) const { return request_.config.stages.at(stage).name; }
  [[nodiscard]] Path markOf(std::string_view kind, const TaskGroup& group, size_t share) const;

  RunRequest request_;
  Project project_;
  StageKeys keys_;
  bool isUpgraded_ = false;
};

}  // namespace resurface

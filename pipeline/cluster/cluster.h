// A run that several processes share.
#pragma once

#include "pipeline/base/console.h"
#include "pipeline/report/report.h"
#include "pipeline/run/request.h"

namespace resurface {

// Runs the missing stages as tasks, and returns their reports. The caller holds the output folder.
std::vector<StageReport> runOnCluster(const RunRequest& request, const Project& project, Console& console);

std::string tasksAsJson(const RunRequest& request, const Project& project);

struct TaskRequest {
  Path folder;
  std::string name;
  size_t share = 0;
  size_t shares = 1;
  std::optional<Device> device;
  size_t maxMemory = 0;
  size_t maxGpuMemory = 0;
};

// `resurface task`.
void runTask(const TaskRequest& task, Console& console);

}  // namespace resurface

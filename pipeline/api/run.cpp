#include "pipeline/api/run.h"

#include <fmt/format.h>

#include "gpu/base/error.h"
#include "gpu/memory/gpu_budget.h"
#include "pipeline/base/failure.h"
#include "pipeline/cluster/cluster.h"
#include "pipeline/inspect/debug_files.h"
#include "pipeline/report/remarks.h"
#include "pipeline/run/earlier_result.h"
#include "pipeline/run/known_height.h"
#include "pipeline/run/open_project.h"
#include "pipeline/run/runner.h"

namespace resurface {
namespace {

// Memory limits that the request lacks come from the context.
RunRequest checked(RunRequest request) {
  const StageList& stages = request.config.stages;
  if (positionIn(stages, request.until) < positionIn(stages, request.redo) && !request.redo.empty()) {
    throw Error(Error::Kind::BadInput,
                fmt::format("--redo {} comes after --until {}. Drop one of them.", request.redo, request.until));
  }
  if (request.height != 0) requireHeightApplies(request);
  if (request.maxMemory == 0) request.maxMemory = Context::current().options().maxMemory;
  if (request.maxGpuMemory == 0) request.maxGpuMemory = Context::current().options().maxGpuMemory;
  gpu::limitGpuBytes(request.maxGpuMemory > 0 ? request.maxGpuMemory : SIZE_MAX);
  return request;
}

struct FinishedRun {
  RunReport report;
  std::vector<Dataset> otherGroups;
};

// Runs the stages and writes the reports. The caller prints the summary, unless the run fails.
FinishedRun runStagesOf(RunRequest request, const Project& project, Console& console, const Stopwatch& stopwatch) {
  const Path& folder = request.data.output;
  std::vector<StageReport> madeElsewhere;
  if (request.cluster.kind != ClusterOptions::Kind::None) {
    madeElsewhere = runOnCluster(request, project, console);
    request.device = Device::Cpu;
    request.redo = "";
  }
  const auto finish = [&](const RunReport& report) {
    if (request.debug) writeDebugFiles(folder, report, request.config, console.progressOf("debug"));
    printRemarks(report, console);
  };
  Console silent(nullptr);
  Runner runner(request, project, madeElsewhere.empty() ? console : silent);
  try {
    const StageKeys keys = runner.keys();
    runner.eraseRedone(keys);
    runner.runStages(keys);
  } catch (const std::exception& error) {
    Context::current().throwIfCancelled();  // the folder stays as a killed run leaves it
    try {
      finish(runner.reportFailure(asError(error).what(), stopwatch));
    } catch (const std::exception& second) {
      console.line(fmt::format("warning: the report was not written: {}", second.what()));
    }
    throw;
  }
  if (!madeElsewhere.empty())
    runner.credit(madeElsewhere, request.cluster.kind == ClusterOptions::Kind::Slurm ? "Slurm" : "local tasks");
  FinishedRun finished{runner.publish(stopwatch), runner.otherGroups()};
  finish(finished.report);
  return finished;
}

// Each smaller group of photos is a run of its own, in DIR/groups/NUMBER. One that gives no model does not fail the
// main one.
void runGroups(const RunRequest& main, const std::vector<Dataset>& groups, Console& console) {
  constexpr size_t kFirstNumber = 2;
  const auto folderOf = [&](size_t group) {
    return main.data.output / "groups" / std::to_string(kFirstNumber + group);
  };
  for (size_t group = groups.size(); isRunFolder(folderOf(group)); ++group)
    console.line(fmt::format("warning: {} is left from an earlier run.", folderOf(group).string()));
  for (size_t group = 0; group < groups.size(); ++group) {
    RunRequest request = main;
    request.data.output = folderOf(group);
    // A region, a bar and control points belong to the main model.
    request.config.depth.region.clear();
    request.config.project = {.crs = main.config.project.crs, .markerSize = main.config.project.markerSize};
    console.line("");
    console.line(fmt::format("Group {}, of {} photos", kFirstNumber + group, groups[group].photos.size()));
    try {
      const OutputFolder held(request.data.output);
      if (const std::optional<RunFolder> earlier = earlierResultIn(request.data.output)) addMissingPoses(*earlier);
      Project project{groups[group], request.config.project};
      readEditsAndScale(request.data.output, project);
      const FinishedRun own = runStagesOf(request, project, console, {});
      runGroups(request, own.otherGroups, console);
      printSummary(own.report, request.config.stages, request.data.output, console);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::NoReconstruction) throw;
      console.line(fmt::format("warning: group {} has no model: {}", kFirstNumber + group, error.what()));
    }
  }
}

}  // namespace

RunReport run(const RunRequest& given, Console& console) {
  const Stopwatch stopwatch;
  OpenProject open(checked(given), console);
  const RunRequest& request = open.request();
  FinishedRun finished;
  try {
    finished = runStagesOf(request, open.project(), console, stopwatch);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::BadInput) open.forgetNewFlags();
    throw;
  }
  if (request.height != 0) scaleToHeight(request.data.output, request.height, finished.report, console);
  runGroups(request, finished.otherGroups, console);
  for (const std::string& warning : RunFolder(request.data.output, finished.report).pendingChanges().warnings())
    console.line("warning: " + warning);
  printSummary(finished.report, request.config.stages, request.data.output, console);
  return finished.report;
}

std::string listTasks(const RunRequest& given, Console& console) {
  const OpenProject open(checked(given), console);
  return tasksAsJson(open.request(), open.project());
}

}  // namespace resurface

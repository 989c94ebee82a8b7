#include "pipeline/run.h"

#include <fmt/format.h>

#include "gpu/base/error.h"
#include "gpu/memory/gpu_budget.h"
#include "pipeline/cluster/cluster.h"
#include "pipeline/failure.h"
#include "pipeline/input/find_photos.h"
#include "pipeline/input/input_digests.h"
#include "pipeline/input/video_frames.h"
#include "pipeline/inspect/debug_files.h"
#include "pipeline/report/remarks.h"
#include "pipeline/runner.h"
#include "pipeline/store/output_folder.h"

namespace resurface {
namespace {

namespace fs = std::filesystem;

// The flags and the options of [input] say the same, so each takes what the other has. Memory limits that the
// request lacks come from the context.
RunRequest merged(RunRequest request) {
  InputOptions& input = request.config.input;
  request.data.ignoreCalibration = input.ignoreCalibration = input.ignoreCalibration || request.data.ignoreCalibration;
  if (request.data.masks.empty()) request.data.masks = input.masks;
  if (!request.data.masks.empty()) input.masks = fs::absolute(request.data.masks);
  if (request.maxMemory == 0) request.maxMemory = Context::current().options().maxMemory;
  if (request.maxGpuMemory == 0) request.maxGpuMemory = Context::current().options().maxGpuMemory;
  return request;
}

// A request that was checked, with its photos found and its folder held.
struct OpenRun {
  RunRequest request;
  Dataset dataset;
  std::optional<OutputFolder> held;

  OpenRun(const RunRequest& given, Console& console) : request(merged(given)) {
    const StageList& stages = request.config.stages;
    if (positionIn(stages, request.until) < positionIn(stages, request.redo) && !request.redo.empty()) {
      throw Error(Error::Kind::BadInput,
                  fmt::format("--redo {} comes after --until {}. Drop one of them.", request.redo, request.until));
    }
    gpu::limitGpuBytes(request.maxGpuMemory > 0 ? request.maxGpuMemory : SIZE_MAX);
    // A wrong input must leave no output folder behind, so the folder is made as late as possible.
    const auto hold = [&] {
      if (!held) held.emplace(request.data.output);
    };
    dataset = findPhotos(request.data, [&](const Path& video) {
      hold();
      return framesOf(video, request.data.output, console);
    });
    hold();
    console.line(fmt::format("Reading {} ({})", request.data.input.string(), dataset.kind));
    noteDigests(dataset);
  }
};

}  // namespace

RunReport run(const RunRequest& given, Console& console) {
  const Stopwatch stopwatch;
  OpenRun open(given, console);
  RunRequest& request = open.request;
  const Path& folder = request.data.output;
  std::vector<StageReport> madeElsewhere;
  if (request.cluster.kind != ClusterOptions::Kind::None) {
    madeElsewhere = runOnCluster(request, open.dataset, console);
    request.device = Device::Cpu;
    request.redo = "";
  }
  const auto finish = [&](const RunReport& report) {
    if (request.debug) writeDebugFiles(folder, report, request.config, console.progressOf("debug"));
    printRemarks(report, console);
  };
  Console silent(nullptr);
  Runner runner(request, open.dataset, madeElsewhere.empty() ? console : silent);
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
  RunReport report = runner.publish(stopwatch);
  finish(report);
  printSummary(report, request.config.stages, folder, console);
  return report;
}

std::string listTasks(const RunRequest& given, Console& console) {
  const OpenRun open(given, console);
  return tasksAsJson(open.request, open.dataset);
}

}  // namespace resurface
